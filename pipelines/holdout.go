package pipelines

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/internal/sheet"
	"example.com/kinema/model"
	"example.com/kinema/model/registry"
	"example.com/kinema/transforms/predict"
)

// groupName names a row's group in a way that holds from run to run, wherever the data lies.
func (r *retrainer) groupName(row dataset.Row) string {
	switch r.data.Grouping {
	case byRow:
		return r.identity(row).Key
	case dataset.ByFile:
		return filepath.ToSlash(row.Name)
	}
	return sheet.Folded(row.Group)
}

// lot is a group's place in 0 to 1. Registries rely on it never changing.
func lot(group string) float64 {
	hash := sha256.Sum256([]byte(group))
	return float64(binary.BigEndian.Uint64(hash[:])) / math.MaxUint64
}

// markHoldOut makes the hold-out the test rows, unless the data marks its own. A group stays on the side
// where the current version had it, even if it is renamed, and a new one goes where its lot falls.
// Two exceptions serve small sets: every class keeps a training group, and something is held if it can be.
func (r *retrainer) markHoldOut(current *parent) {
	rows := r.data.Rows
	if slices.ContainsFunc(rows, func(row dataset.Row) bool { return row.Test }) {
		return
	}
	type group struct {
		rows        []int
		lot         float64
		held, known bool
	}
	byName, training := map[string]*group{}, map[string]int{}
	for i, row := range rows {
		if byName[row.Group] == nil {
			byName[row.Group] = &group{lot: 1}
		}
		g := byName[row.Group]
		g.rows, g.lot = append(g.rows, i), min(g.lot, lot(r.groupName(row)))
		if held, known := current.side(r.groupName(row), r.identity(row).Key); known {
			g.held, g.known = held && (g.held || !g.known), true
		}
		if r.identity(row).Fault == "" {
			training[row.Label]++
		}
	}
	// hold sets a group aside, unless that would leave a class with nothing to learn from.
	hold := func(g *group) bool {
		needed := map[string]int{}
		for _, i := range g.rows {
			if label := rows[i].Label; r.identity(rows[i]).Fault == "" {
				if needed[label]++; needed[label] == training[label] {
					return false
				}
			}
		}
		for _, i := range g.rows {
			rows[i].Test = true
		}
		for label, n := range needed {
			training[label] -= n
		}
		return true
	}
	groups := slices.SortedFunc(maps.Values(byName), func(a, b *group) int { return cmp.Or(cmp.Compare(a.lot, b.lot), a.rows[0]-b.rows[0]) })
	some := false
	for _, g := range groups {
		some = g.held && hold(g) || some
	}
	for _, g := range groups {
		some = !g.known && (g.lot < r.policy.HoldOut || !some) && hold(g) || some
	}
}

// Comparison is how a new version and the current one did on the hold-out, with today's labels.
// It covers the rows of the classes that both know, and each chooses among those classes.
type Comparison struct {
	Classes int `json:"classes"`
	Rows    int `json:"rows"`
	// New and Current count the rows that each got right. Allowed is how many fewer the new one may have.
	New     int `json:"new"`
	Current int `json:"current"`
	Allowed int `json:"allowed"`
}

func (r *retrainer) compare(m *model.Model, current *parent) *Comparison {
	shared := map[string]bool{}
	for _, class := range m.Classes {
		if slices.Contains(current.model.Classes, class) {
			shared[class] = true
		}
	}
	c := &Comparison{Classes: len(shared)}
	for i, row := range r.test {
		ours, theirs := r.metrics.answers[i], current.answers[i]
		held, known := current.side(r.groupName(row), r.identity(row).Key)
		if len(shared) < 2 || !shared[row.Label] || known && !held || ours.Fault != "" && theirs.Fault != "" {
			continue
		}
		c.Rows++
		if likeliest(m, ours, shared) == row.Label {
			c.New++
		}
		if likeliest(current.model, theirs, shared) == row.Label {
			c.Current++
		}
	}
	const rounding = 1e-9
	c.Allowed = int(math.Ceil(r.policy.Tolerance*float64(c.Rows) - rounding))
	return c
}

// likeliest returns the best of some classes, or nothing if there is no answer.
func likeliest(m *model.Model, a predict.Answer, among map[string]bool) (label string) {
	best := float32(-1)
	for y, score := range a.Scores {
		if among[m.Classes[y]] && score > best {
			label, best = m.Classes[y], score
		}
	}
	return label
}

func (c *Comparison) verdict(current int) (registry.Event, string) {
	if c.Rows == 0 {
		return registry.Promoted, fmt.Sprintf("no held-out row can compare it with version %d", current)
	}
	reason := fmt.Sprintf("it is right on %d of %d held-out rows, and version %d on %d", c.New, c.Rows, current, c.Current)
	if c.New < c.Current-c.Allowed {
		return registry.Rejected, fmt.Sprintf("%s; the tolerance allows %d fewer", reason, c.Allowed)
	}
	return registry.Promoted, reason
}
