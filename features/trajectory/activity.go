package trajectory

import (
	"slices"

	"example.com/kinema/features/encode"
	"example.com/kinema/learn/matrix"
)

// ShrunkTo returns the options with another [Options.Side].
func (o Options) ShrunkTo(side int) encode.Features {
	o.Side = side
	return o
}

// Activity returns the mean square of how far the rows' tracks get, as a share of their length.
// One that a sensor's noise moves ends where it began, and one that does not move has no shape.
func (o Options) Activity(rows matrix.Dense) float64 {
	channels := o.Layout().Channels
	shape := channels[slices.IndexFunc(channels, func(c encode.Channel) bool { return c.Name == "shape" })]
	var sum float64
	for _, row := range rows.RowViews() {
		var x, y float32
		for move := range slices.Chunk(row[shape.Offset:][:shape.Size], 2) {
			x, y = x+move[0], y+move[1]
		}
		sum += float64(x*x + y*y)
	}
	return sum / float64(max(rows.Rows, 1))
}
