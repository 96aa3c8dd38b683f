package dataset

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRange(t *testing.T) {
	const frameTime = 0.3 // Three times this falls just short of 0.9.
	for r, want := range map[Range]string{
		{}:                        "[0 1 2 3 4] ",
		{End: 0.9}:                "[0 1 2] start to 0.9 s",
		{Start: 0.9}:              "[3 4] 0.9 s to end",
		{StartFrame: 1, End: 1}:   "[1 2 3] frame 1 to 1 s",
		{Start: 0.1, EndFrame: 3}: "[1 2] 0.1 s to frame 3",
	} {
		var frames []int
		for i := 0; i < 5 && !r.Past(i, float64(i)*frameTime); i++ {
			if r.Contains(i, float64(i)*frameTime) {
				frames = append(frames, i)
			}
		}
		equal(t, fmt.Sprint(frames, " ", r), want)
	}
}

func TestGroupPattern(t *testing.T) {
	dir := tree(t, "run/Ann_1.avi", "run/bo_1.avi", "walk/ann_2.avi")
	for pattern, want := range map[string][]string{`/(\w+)_`: {"ann", "bo", "ann"}, `\d`: {"1", "1", "2"}} {
		set, err := Load(dir, Options{GroupPattern: pattern})
		must(t, err)
		equal(t, []string{set.Rows[0].Group, set.Rows[1].Group, set.Rows[2].Group}, want)
	}
	for pattern, want := range map[string]string{"_1": "walk/ann_2.avi: the group pattern", "(": "missing closing )"} {
		_, err := Load(dir, Options{GroupPattern: pattern})
		refused(t, err, want)
	}
}

func TestCheckDisjoint(t *testing.T) {
	one, another := load(t, tree(t, "run/1.avi")).Rows, load(t, tree(t, "run/1.avi")).Rows
	must(t, CheckDisjoint(one, another))
	refused(t, CheckDisjoint(one, one), "may share frames")

	stretch := func(group string, r Range) []Row { return []Row{{Path: "/long.avi", Group: group, Range: r}} }
	morning := stretch("morning", Range{End: 10})
	must(t, CheckDisjoint(morning, stretch("evening", Range{Start: 10})))
	refused(t, CheckDisjoint(morning, stretch("Morning", Range{Start: 10})), "has both")
	refused(t, CheckDisjoint(morning, stretch("evening", Range{Start: 9.9})), "may share frames")
	refused(t, CheckDisjoint(morning, stretch("evening", Range{StartFrame: 900})), "may share frames")
}

func rowIn(group, class int) Row {
	return Row{Path: fmt.Sprint(group, "/", class), Name: fmt.Sprint(group, "/", class), Group: fmt.Sprint(group), Label: fmt.Sprint(class)}
}

func TestHoldOutTakesAQuarter(t *testing.T) {
	var people, files []Row
	for i := range 24 {
		people, files = append(people, rowIn(i/3, i%3)), append(files, rowIn(i, i%3))
	}
	for _, rows := range [][]Row{people, files} {
		choices := map[string]bool{}
		for seed := range uint64(20) {
			_, held := HoldOut(rows, seed)
			counts := map[string]int{}
			for _, row := range held {
				counts[row.Label]++
			}
			equal(t, counts, map[string]int{"0": 2, "1": 2, "2": 2})
			choices[fmt.Sprint(held)] = true
		}
		if len(choices) < 5 {
			t.Errorf("20 seeds gave %d choices", len(choices))
		}
	}
	_, held := HoldOut([]Row{rowIn(0, 0), rowIn(1, 1)}, 0)
	equal(t, len(held), 0)
}

func TestHoldOutProperties(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for seed := range uint64(200) {
		rows, groups := make([]Row, random.IntN(20)), 1+random.IntN(12)
		for i := range rows {
			rows[i] = rowIn(random.IntN(groups), random.IntN(4))
		}
		fit, held := HoldOut(rows, seed)
		equal(t, len(fit)+len(held), len(rows))
		equal(t, Classes(fit), Classes(rows))
		must(t, CheckDisjoint(fit, held))
		for _, row := range fit {
			rest, _ := partition(fit, func(r Row) bool { return r.Group == row.Group })
			if !slices.Contains(Classes(held), row.Label) && slices.Equal(Classes(rest), Classes(rows)) {
				t.Errorf("group %s could have brought class %s to %v", row.Group, row.Label, held)
			}
		}

		// Another order and other group names, as after a move, give the same choice.
		random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
		for i := range rows {
			rows[i].Group = "/moved/" + rows[i].Group
		}
		_, again := HoldOut(rows, seed)
		equal(t, sortedNames(again), sortedNames(held))
	}
}

func sortedNames(rows []Row) (names []string) {
	for _, row := range rows {
		names = append(names, row.Name)
	}
	slices.Sort(names)
	return names
}
