package table

import (
	"math"
	"slices"

	"example.com/kinema/internal/sheet"
)

// dropTotals leaves out a last row that is labelled as a total and holds the columns' sums. It would be a class of its own.
func (t *Table) dropTotals() {
	const slack = 0.01 // of the sum of a column's sizes: a sheet may show its total rounded
	last := t.X.Rows - 1
	if last < 2 || len(t.Labels) <= last || !slices.Contains([]string{"total", "totals", "grandtotal", "sum"}, sheet.Folded(t.Labels[last])) ||
		slices.Contains(t.Labels[:last], t.Labels[last]) {
		return
	}
	for j, total := range t.X.Row(last) {
		var sum, size float64
		for i := range last {
			value := float64(t.X.Row(i)[j])
			sum, size = sum+value, size+math.Abs(value)
		}
		if math.Abs(sum-float64(total)) > slack*size {
			return
		}
	}
	t.note("line %d holds the columns' totals, and is left out", t.Lines[last])
	t.X, t.Labels, t.Lines = t.X.Slice(0, last), t.Labels[:last], t.Lines[:last]
	t.Groups, t.Test = t.Groups[:min(len(t.Groups), last)], t.Test[:min(len(t.Test), last)]
}
