package report

import (
	"cmp"
	"slices"

	"example.com/kinema/features/encode"
)

// channelNames say what the descriptors' channels measure.
var channelNames = map[string]string{
	"shape": "the paths of moving points", "hog": "edges (HOG)", "hof": "direction of motion (HOF)", "sift": "texture (SIFT)",
	"mbhx": "edges of sideways motion (MBHx)", "mbhy": "edges of vertical motion (MBHy)",
}

func channelLosses(spans []encode.Span, z []float32) (losses []loss) {
	first := 0
	for i, s := range spans {
		if i+1 == len(spans) || spans[i+1].Channel != s.Channel {
			losses = append(losses, loss{Name: cmp.Or(channelNames[s.Channel], s.Channel), Share: lost(z[first:s.End]) / float64(s.End-first)})
			first = s.End
		}
	}
	return greatest(losses, len(losses))
}

// regions shades the cells of a picture whose values lost most. A value
// counts for less in a cell the larger its region is. Nothing is shaded if the values say nothing of position.
func regions(spans []encode.Span, z []float32) heat {
	var losses, weights [regionSide * regionSide]float64
	for _, s := range spans {
		sum, area := lost(z[s.First:s.End]), float64(s.Region.W*s.Region.H)
		for cell := range losses {
			if s.Region.Contains((float32(cell%regionSide)+0.5)/regionSide, (float32(cell/regionSide)+0.5)/regionSide) {
				losses[cell], weights[cell] = losses[cell]+sum/area, weights[cell]+float64(s.End-s.First)/area
			}
		}
	}
	var known []float64
	for cell, weight := range weights {
		if weight > 0 {
			losses[cell] /= weight
			known = append(known, losses[cell])
		}
	}
	if len(known) == 0 {
		return nil
	}
	var c cells
	least, most := slices.Min(known), slices.Max(known)
	for cell, loss := range losses {
		// The better half stays clear, so that the picture can be seen.
		if share := 2*(loss-least)/(most-least) - 1; share > 0 {
			c.add(cell%regionSide, cell/regionSide, share*share)
		}
	}
	return c.heat("wrong")
}
