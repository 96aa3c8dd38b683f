package svm

import "slices"

// workingSet returns the rows for the next round, in order: some that moved in the last and are still
// free, which keeps rounds from undoing each other, and then the worst violators of each direction.
func (p *problem) workingSet(e extremes, moved []int) []int {
	if len(p.beta) <= workingRows {
		return upTo(len(p.beta))
	}
	set, chosen := make([]int, 0, workingRows), make([]bool, len(p.beta))
	var free []int
	for _, i := range moved {
		if p.free(i) {
			free = append(free, i)
		}
	}
	keep := min(len(free), int(float64(workingRows)*keepShare))
	for at := range keep {
		i := free[at*len(free)/keep]
		set, chosen[i] = append(set, i), true
	}
	rising := leaders{size: (workingRows - len(set)) / 2, floor: e.bottom - reach*e.gap()}
	falling := leaders{size: rising.size, floor: -e.top - reach*e.gap()}
	for i, g := range p.gradient {
		if g > rising.floor && p.canRise(i) && !chosen[i] {
			rising.add(i, g)
		}
		if -g > falling.floor && p.canFall(i) && !chosen[i] {
			falling.add(i, -g)
		}
	}
	for _, l := range slices.Concat(rising.heap, falling.heap) {
		set = append(set, l.row)
	}
	slices.Sort(set)
	return slices.Compact(set)
}

// leaders keeps the rows with the highest scores.
type leaders struct {
	size  int
	floor float64  // what a score must beat
	heap  []leader // once full, the lowest is first
}

type leader struct {
	row   int
	score float64
}

func (l *leaders) add(row int, score float64) {
	if len(l.heap) == l.size {
		l.heap[0] = leader{row, score}
		l.sink(0)
	} else {
		if l.heap = append(slices.Grow(l.heap, l.size-len(l.heap)), leader{row, score}); len(l.heap) < l.size {
			return
		}
		for at := l.size/2 - 1; at >= 0; at-- {
			l.sink(at)
		}
	}
	l.floor = l.heap[0].score
}

func (l *leaders) sink(at int) {
	heap, sinking := l.heap, l.heap[at]
	for child := 2*at + 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child+1].score < heap[child].score {
			child++
		}
		if sinking.score <= heap[child].score {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = sinking
}

// unsettled returns the rows that shrinking keeps: all but those whose gradient presses them firmly against a bound.
func (p *problem) unsettled(e extremes) []int {
	var rows []int
	for i, g := range p.gradient {
		if g >= e.bottom && p.canRise(i) || g <= e.top && p.canFall(i) {
			rows = append(rows, i)
		}
	}
	return rows
}
