package figure

import "example.com/kinema/features/plane"

// histogram is a changing collection of grey levels. Its quantiles are quick to
// find while each lies near the last one asked for (Huang's running median).
type histogram struct {
	count [256]int32
	total int
	level int // the last quantile found
	below int // how many values are under level
}

// add adds n copies of a value, or removes them if n is negative.
func (h *histogram) add(value uint8, n int) {
	h.count[value] += int32(n)
	h.total += n
	h.below += n & ((int(value) - h.level) >> 31) // n if value < level, with no branch to mispredict
}

// quantile returns the level that the given share of the values lie under, or 0 if there are none.
func (h *histogram) quantile(share float64) int {
	if h.total == 0 {
		return 0
	}
	rank := int(share * float64(h.total-1))
	for h.below > rank {
		h.level--
		h.below -= int(h.count[h.level])
	}
	for h.below+int(h.count[h.level]) <= rank {
		h.below += int(h.count[h.level])
		h.level++
	}
	return h.level
}

// medianOverTime returns each cell's median among the pictures.
func medianOverTime(pictures []plane.Bytes) plane.Bytes {
	median := plane.New[uint8](pictures[0].W, pictures[0].H)
	var levels histogram
	for i := range median.Pix {
		for _, picture := range pictures {
			levels.add(picture.Pix[i], 1)
		}
		median.Pix[i] = uint8(levels.quantile(0.5))
		for _, picture := range pictures {
			levels.count[picture.Pix[i]] = 0
		}
		levels.total, levels.below = 0, 0
	}
	return median
}

// medianAlongRows returns each cell's median among those of its row within reach.
// Near a side the window keeps its width and stops sliding.
func medianAlongRows(picture plane.Bytes, reach int) plane.Bytes {
	median := plane.New[uint8](picture.W, picture.H)
	for y := range picture.H {
		row := picture.Row(y)
		var levels histogram
		for _, level := range row[:min(len(row), 2*reach+1)] {
			levels.add(level, 1)
		}
		for x := range row {
			if x > reach && x+reach < len(row) {
				levels.add(row[x+reach], 1)
				levels.add(row[x-reach-1], -1)
			}
			median.Row(y)[x] = uint8(levels.quantile(0.5))
		}
	}
	return median
}
