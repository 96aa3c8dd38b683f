package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"

	"example.com/kinema/internal/sheet"
)

// assignGroups gives every row its group: from the pattern, or else as the
// manifest's column did, or else its file.
func (s *Set) assignGroups(pattern string) error {
	switch {
	case pattern != "":
		s.Grouping = "the pattern " + pattern
		return groupByPattern(s.Rows, pattern)
	case s.Rows[0].Group != "":
		s.Grouping = "the group column"
	default:
		s.Grouping = ByFile
		for i := range s.Rows {
			s.Rows[i].Group = realPath(s.Rows[i].Path)
		}
	}
	return nil
}

// joinGroups makes "Ann" and "ann" one group: joining too much is safe, and parting them leaks.
func joinGroups(rows []Row) {
	keys, spelling := make([]string, len(rows)), map[string]string{}
	for i, row := range rows {
		keys[i] = groupKey(row)
		spelling[keys[i]] = max(spelling[keys[i]], row.Group)
	}
	for i := range rows {
		rows[i].Group = spelling[keys[i]]
	}
}

func groupByPattern(rows []Row, pattern string) error {
	finder, err := regexp.Compile(pattern)
	if err != nil {
		return fmt.Errorf("group pattern: %w", err)
	}
	capture := min(1, finder.NumSubexp())
	for i, row := range rows {
		match := finder.FindStringSubmatch(portable(row.Name))
		if match == nil || match[capture] == "" {
			return fmt.Errorf("%s: the group pattern %s finds no group in this name", row.place(), pattern)
		}
		rows[i].Group = match[capture]
	}
	return nil
}

// CheckDisjoint returns an error if a score on the test rows would be inflated:
// if they share a group with the training rows, or any stretch of one file.
func CheckDisjoint(train, test []Row) error {
	if len(test) == 0 {
		return nil
	}
	byGroup, byFile := map[string]Row{}, map[string][]Row{}
	for _, row := range train {
		firstWith(byGroup, groupKey(row), row)
		if file := realPath(row.Path); file != "" {
			byFile[file] = append(byFile[file], row)
		}
	}
	for _, row := range test {
		file := realPath(row.Path)
		for _, other := range byFile[file] {
			if row.Range.mayOverlap(other.Range) {
				return fmt.Errorf("test row %s may share frames with training row %s", row.place(), other.place())
			}
		}
		other, shared := byGroup[groupKey(row)]
		if shared && file != "" && row.Group == file {
			return fmt.Errorf("test row %s and training row %s come from one file; if they are independent, say so in a group column",
				row.place(), other.place())
		}
		if shared && row.Group != "" {
			return fmt.Errorf("the group %q has both test row %s and training row %s", row.Group, row.place(), other.place())
		}
	}
	return nil
}

// groupKey is equal for rows of one group, however its name was typed.
func groupKey(row Row) string {
	if row.Group == realPath(row.Path) {
		return row.Group
	}
	return sheet.Folded(row.Group)
}

// heldShare leaves most groups to learn from, and enough to estimate on.
const heldShare = 0.25

// HoldOut sets about a quarter of the groups aside. Every class stays in fit.
// Groups are added to held, beyond the quarter if need be, while they bring it
// a new class. Held is empty if no group can be spared.
//
// The choice depends on the seed, but not on the rows' order or on where the
// data set lies. Both results keep the rows' order.
func HoldOut(rows []Row, seed uint64) (fit, held []Row) {
	groups := shuffledGroups(rows, seed)

	total, taken := map[string]int{}, map[string]int{} // Groups that have each class: all, and held.
	for _, g := range groups {
		for _, class := range g.classes {
			total[class]++
		}
	}
	isHeld := map[string]bool{}
	lastInFit := func(class string) bool { return taken[class] == total[class]-1 }
	take := func(candidates []*group, limit int, wanted func(class string) bool) {
		for _, g := range candidates {
			if len(isHeld) >= limit {
				return
			}
			if isHeld[g.name] || slices.ContainsFunc(g.classes, lastInFit) || !slices.ContainsFunc(g.classes, wanted) {
				continue
			}
			isHeld[g.name] = true
			for _, class := range g.classes {
				taken[class]++
			}
		}
	}
	share := func(count int) int { return int(math.Round(heldShare * float64(count))) }

	// Cover the classes with few groups, then fill up class by class, then with any group.
	widestFirst := slices.Clone(groups)
	slices.SortStableFunc(widestFirst, func(a, b *group) int { return len(b.classes) - len(a.classes) })
	take(widestFirst, len(groups), func(class string) bool { return taken[class] == 0 })
	take(groups, share(len(groups)), func(class string) bool { return taken[class] < share(total[class]) })
	take(groups, share(len(groups)), func(string) bool { return true })

	return partition(rows, func(r Row) bool { return isHeld[r.Group] })
}

type group struct {
	name     string
	classes  []string
	rows     []int
	firstRow string // The least of its rows' names.
}

// shuffledGroups shuffles the groups from the order of their rows' names. Their own
// names may be absolute paths, which change when a data set is moved.
func shuffledGroups(rows []Row, seed uint64) []*group {
	byName := map[string]*group{}
	for i, row := range rows {
		g := byName[row.Group]
		if g == nil {
			g = &group{name: row.Group, firstRow: portable(row.Name)}
			byName[row.Group] = g
		}
		g.firstRow, g.rows = min(g.firstRow, portable(row.Name)), append(g.rows, i)
		if !slices.Contains(g.classes, row.Label) {
			g.classes = append(g.classes, row.Label)
		}
	}
	groups := slices.SortedFunc(maps.Values(byName), func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.firstRow, b.firstRow), cmp.Compare(a.name, b.name))
	})
	rand.New(rand.NewPCG(seed, 0)).Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	return groups
}
