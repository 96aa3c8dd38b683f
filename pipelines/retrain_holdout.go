package pipelines

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"example.com/kinema/features/dataset"
	"example.com/kinema/internal/sheet"
)

// groupName names a row's group in a way that holds from run to run, wherever the data lies.
func (r *retrainer) groupName(row dataset.Row) string {
	switch r.data.Grouping {
	case byRow:
		return r.identity(row).Key
	case dataset.ByFile:
		return filepath.ToSlash(strings.TrimSuffix(row.Name, filepath.Ext(row.Name))) // it outlasts a change of format
	}
	return sheet.Folded(row.Group)
}

// lot is a group's place in 0 to 1. Registries rely on it never changing.
func lot(group string) float64 {
	hash := sha256.Sum256([]byte(group))
	return float64(binary.BigEndian.Uint64(hash[:])) / math.MaxUint64
}

// spareRows is how many training rows a class must keep for a group to be held against its lot.
const spareRows = 3

// A heldGroup is a group's rows, and the side that the current version had them on, if it knew them.
type heldGroup struct {
	rows        []int
	lot         float64
	held, known bool
	// usable counts its usable rows by class.
	usable map[string]int
}

// groups returns the data's groups in the order of their lots.
func (r *retrainer) groups(current *parent) []*heldGroup {
	byName := map[string]*heldGroup{}
	for i, row := range r.data.Rows {
		if byName[row.Group] == nil {
			byName[row.Group] = &heldGroup{lot: 1, usable: map[string]int{}}
		}
		g, name := byName[row.Group], r.groupName(row)
		g.rows, g.lot = append(g.rows, i), min(g.lot, lot(name))
		if held, known := current.side(name, r.identity(row).Key); known {
			g.held, g.known = held && (g.held || !g.known), true
		}
		if r.usable(row, current) {
			g.usable[row.Label]++
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *heldGroup) int { return cmp.Or(cmp.Compare(a.lot, b.lot), a.rows[0]-b.rows[0]) })
}

// usable reports whether nothing is known to be wrong with a row's file.
func (r *retrainer) usable(row dataset.Row, current *parent) bool {
	id := r.identity(row)
	return id.Fault == "" && (current == nil || !current.unusable[id.Key])
}

// markHoldOut makes the hold-out the test rows, unless the data marks its own. A group stays on the side
// where the current version had it, even if it is renamed, and a new one goes where its lot falls. The exceptions serve
// small sets: every class keeps a training row, every class that can spare a group has one held, and so does the set.
func (r *retrainer) markHoldOut(current *parent) {
	rows := r.data.Rows
	if slices.ContainsFunc(rows, func(row dataset.Row) bool { return row.Test }) {
		return
	}
	groups, training, held := r.groups(current), map[string]int{}, map[string]bool{}
	for _, g := range groups {
		for label, n := range g.usable {
			training[label] += n
		}
	}
	// hold sets each wanted group aside, as long as its classes keep so many training rows.
	hold := func(keep int, wanted func(*heldGroup) bool) {
		for _, g := range groups {
			spare := !rows[g.rows[0]].Test && wanted(g)
			for label, n := range g.usable {
				spare = spare && training[label]-n >= keep
			}
			if !spare {
				continue
			}
			for _, i := range g.rows {
				rows[i].Test = true
			}
			for label, n := range g.usable {
				training[label], held[label] = training[label]-n, true
			}
		}
	}
	addsClass := func(g *heldGroup) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(g.usable)), func(label string) bool { return !held[label] })
	}
	hold(1, func(g *heldGroup) bool { return g.held })
	// Groups that were trained on join only a hold-out that would be empty, as when the grouping has changed.
	for _, anyGroup := range []bool{false, true} {
		if anyGroup && len(held) > 0 {
			return
		}
		free := func(g *heldGroup) bool { return anyGroup || !g.known }
		hold(1, func(g *heldGroup) bool { return free(g) && g.lot < r.policy.HoldOut })
		hold(spareRows, func(g *heldGroup) bool { return free(g) && addsClass(g) })
		hold(1, func(g *heldGroup) bool { return free(g) && len(held) == 0 && addsClass(g) })
	}
}
