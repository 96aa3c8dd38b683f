package dataset

import (
	"cmp"
	"slices"
)

// Shuffle returns the rows' indices in a seeded order. Groups stay together, and any prefix has the classes roughly
// in proportion, each as early as it can. The order depends neither on that of the rows nor on where the data lies.
func Shuffle(rows []Row, seed uint64) []int {
	groups, total, taken := shuffledGroups(rows, seed), classSizes(rows), map[string]float64{}
	due := make(map[*group]float64, len(groups)) // the share of its least advanced class that comes before it
	for _, g := range groups {
		due[g] = 1
		for _, class := range g.classes {
			due[g] = min(due[g], taken[class]/total[class])
		}
		for _, i := range g.rows {
			taken[rows[i].Label]++
		}
	}
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(due[a], due[b]) })
	order := make([]int, 0, len(rows))
	for _, g := range groups {
		slices.SortFunc(g.rows, func(i, j int) int {
			a, b := rows[i], rows[j]
			return cmp.Or(cmp.Compare(portable(a.Name), portable(b.Name)), cmp.Compare(a.Range.String(), b.Range.String()))
		})
		order = append(order, g.rows...)
	}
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
