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

// assignGroups gives every row its group: from the pattern, or else as it was read, or else its file.
func (s *Set) assignGroups(pattern string) error {
	if s.Grouping == "" {
		s.Grouping = ByFile
		file := remembered(realPath)
		for i, row := range s.Rows {
			s.Rows[i].Group = cmp.Or(row.Group, file(row.Path))
		}
		joinGroups(s.Rows, func(i int) string { return file(s.Rows[i].Path) }) // It may be in several playlists.
	}
	if pattern == "" {
		return nil
	}
	s.Grouping = "the pattern " + pattern
	return groupByPattern(s.Rows, pattern)
}

// joinGroups makes one group of those whose rows have something in common: the same key, unless that is empty.
func joinGroups(rows []Row, key func(i int) string) {
	groupOf, joined := map[string]string{}, map[string]string{}
	var leader func(group string) string
	leader = func(group string) string {
		if joined[group] == "" {
			return group
		}
		joined[group] = leader(joined[group])
		return joined[group]
	}
	for i, row := range rows {
		k := key(i)
		if other, shared := groupOf[k]; shared && k != "" && leader(other) != leader(row.Group) {
			a, b := leader(other), leader(row.Group)
			joined[max(a, b)] = min(a, b)
		}
		groupOf[k] = row.Group
	}
	for i := range rows {
		rows[i].Group = leader(rows[i].Group)
	}
}

// joinSpellings makes "Ann" and "ann" one group: joining too much is safe, and parting them leaks.
func joinSpellings(rows []Row) {
	keys, spelling, file := make([]string, len(rows)), map[string]string{}, remembered(realPath)
	for i, row := range rows {
		keys[i] = groupKey(row, file)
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
			return fmt.Errorf("%s: the group pattern %s finds no group in this name", row.Place(), pattern)
		}
		rows[i].Group = match[capture]
	}
	return nil
}

// CheckDisjoint returns an error if a score on the test rows would be inflated:
// if they share a group with the training rows, or any stretch of one file.
func CheckDisjoint(train, test []Row) error { return cmp.Or(Leaks(train, test)...) }

// Leaks is [CheckDisjoint] with an error for each group of test rows that is at fault.
func Leaks(train, test []Row) (faults []error) {
	if len(test) == 0 {
		return nil
	}
	byGroup, byFile, reported := map[string]Row{}, map[string][]Row{}, map[string]bool{}
	fileOf := remembered(realPath)
	for _, row := range train {
		firstWith(byGroup, groupKey(row, fileOf), row)
		if file := fileOf(row.Path); file != "" {
			byFile[file] = append(byFile[file], row)
		}
	}
	for _, row := range test {
		file, key := fileOf(row.Path), groupKey(row, fileOf)
		if reported[key] {
			continue
		}
		var fault error
		sharer := slices.IndexFunc(byFile[file], func(other Row) bool { return row.Range.mayOverlap(other.Range) })
		switch other, shared := byGroup[key]; {
		case sharer >= 0:
			fault = fmt.Errorf("test row %s may share frames with training row %s", row.Place(), byFile[file][sharer].Place())
		case shared && file != "" && row.Group == file:
			fault = fmt.Errorf("test row %s and training row %s come from one file; if they are independent, say so in a group column",
				row.Place(), other.Place())
		case shared && row.Group != "":
			fault = fmt.Errorf("the group %q has both test row %s and training row %s", row.Group, row.Place(), other.Place())
		default:
			continue
		}
		faults, reported[key] = append(faults, fault), true
	}
	return faults
}

// groupKey is equal for rows of one group, however its name was typed.
func groupKey(row Row, file func(path string) string) string {
	if row.Group == file(row.Path) {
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
