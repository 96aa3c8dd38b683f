package svm

import "slices"

// workingSet returns the rows for the next round, in order: some that moved in the last and are still
// free, which keeps rounds from undoing each other, and then the worst violators of each direction.
func (p *problem) workingSet(at standing, moved []int) []int {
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
	keep := min(len(free), workingRows/2)
	for nth := range keep {
		i := free[nth*len(free)/keep]
		set, chosen[i] = append(set, i), true
	}
	// A row that is further than the gap from violating is not likely to move.
	rising := leaders{size: (workingRows - len(set)) / 2, floor: at.bottom - at.gap()}
	falling := leaders{size: rising.size, floor: -at.top - at.gap()}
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
		l.heap = append(l.heap, leader{row, score})
		if len(l.heap) < l.size {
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
func (p *problem) unsettled(at standing) []int {
	var rows []int
	for i, g := range p.gradient {
		if g >= at.bottom && p.canRise(i) || g <= at.top && p.canFall(i) {
			rows = append(rows, i)
		}
	}
	return rows
}
