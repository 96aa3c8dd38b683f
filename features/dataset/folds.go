package dataset

import (
	"cmp"
	"math/rand/v2"
	"slices"
)

// Shuffle returns the rows' indices in a seeded order of which any prefix is a fair sample: it has every class as early as
// it can and then in proportion, each from as many groups as it can. It depends neither on the rows' order nor on where the data lies.
func Shuffle(rows []Row, seed uint64) []int {
	random, order := rand.New(rand.NewPCG(seed, 1)), make([]int, 0, len(rows))
	due := make([]float64, len(rows))
	place, turns := make([]int, len(rows)), map[string]float64{}
	sortByDue := func() { // stable, and quicker than slices.SortStableFunc
		for at, i := range order {
			place[i] = at
		}
		slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(due[i], due[j]), place[i]-place[j]) })
	}
	for _, g := range shuffledGroups(rows, seed) {
		slices.SortFunc(g.rows, func(i, j int) int {
			a, b := rows[i], rows[j]
			return cmp.Or(cmp.Compare(portable(a.Name), portable(b.Name)), cmp.Compare(a.Range.String(), b.Range.String()))
		})
		random.Shuffle(len(g.rows), func(i, j int) { g.rows[i], g.rows[j] = g.rows[j], g.rows[i] })
		clear(turns)
		for _, i := range g.rows {
			due[i] = turns[rows[i].Label]
			turns[rows[i].Label]++
		}
		order = append(order, g.rows...)
	}
	sortByDue() // the groups take turns

	total, taken := classSizes(rows), map[string]float64{}
	for _, i := range order {
		due[i] = taken[rows[i].Label] / total[rows[i].Label]
		taken[rows[i].Label]++
	}
	sortByDue() // and so do the classes
	return order
}

// Folds returns each row's fold, of k or of as many as there are groups. Groups stay whole, and
// each class is spread as evenly as they allow. Like [Shuffle], it depends only on the rows and the seed.
func Folds(rows []Row, k int, seed uint64) []int {
	groups, total := shuffledGroups(rows, seed), classSizes(rows)
	slices.SortStableFunc(groups, func(a, b *group) int { return len(b.rows) - len(a.rows) })
	folds, sizes, shares := make([]int, len(rows)), make([]int, k), make([]map[string]float64, k)
	for f := range shares {
		shares[f] = map[string]float64{}
	}
	for _, g := range groups {
		best, least := -1, 0.0
		for f := range k {
			var crowding float64
			for _, i := range g.rows {
				crowding += shares[f][rows[i].Label]
			}
			if best < 0 || crowding < least || crowding == least && sizes[f] < sizes[best] {
				best, least = f, crowding
			}
		}
		for _, i := range g.rows {
			folds[i] = best
			sizes[best]++
			shares[best][rows[i].Label] += 1 / total[rows[i].Label]
		}
	}
	return folds
}

func classSizes(rows []Row) map[string]float64 {
	sizes := map[string]float64{}
	for _, row := range rows {
		sizes[row.Label]++
	}
	return sizes
}
