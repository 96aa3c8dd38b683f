package latent

import (
	"math"
	"slices"
)

// Cut returns the labelling h, of zeros and ones, that maximises
//
//	Σ gain[j]·h[j] − Σ penalty[e] over the edges e whose two nodes differ,
//
// and has the fewest ones of any that do. A penalty that is not positive counts as 0: only then is the
// problem submodular, and a minimum cut. Every submodular field of two labels can be put in this form.
func (g Graph) Cut(gain, penalty []float32) Labelling {
	n := network{first: slices.Repeat([]int32{none}, len(gain)), excess: make([]float64, len(gain)), level: make([]int32, len(gain))}
	for j, value := range gain {
		if value > 0 || value < 0 {
			n.excess[j] = -float64(max(min(value, math.MaxFloat32), -math.MaxFloat32))
		}
	}
	for e, edge := range g {
		if penalty[e] > 0 {
			room, id := float64(min(penalty[e], math.MaxFloat32)), int32(len(n.arcs))
			n.arcs = append(n.arcs, arc{edge[1], n.first[edge[0]], room})
			n.first[edge[0]] = id
			n.arcs = append(n.arcs, arc{edge[0], n.first[edge[1]], room})
			n.first[edge[1]] = id + 1
		}
	}
	// Push and relabel (Goldberg and Tarjan, 1988): flow goes from the nodes that lose to those that gain, until no more can.
	for waiting := n.survey(); len(waiting) > 0; waiting = n.survey() {
		// Levels go stale, so they are surveyed again after as much work as that takes.
		for budget := len(gain); len(waiting) > 0 && budget > 0; budget-- {
			waiting = n.discharge(waiting[0], waiting[1:])
		}
	}
	h := make(Labelling, len(gain))
	for j := range h {
		if n.level[j] != unreached {
			h[j] = 1
		}
	}
	return h
}

const (
	none      = -1
	unreached = math.MaxInt32
)

// A network holds each node's arcs as a linked list. Arcs 2i and 2i+1 are each other's reverse.
type network struct {
	arcs   []arc
	first  []int32   // arc, by node
	excess []float64 // the flow that a node has to pass on or, if negative, can still take
	level  []int32   // at most the steps, along arcs that have room, to a node that can take flow
}

type arc struct {
	to, next int32
	room     float64
}

// survey makes the levels exact, and returns the nodes whose excess has somewhere to go, the furthest first.
func (n *network) survey() (waiting []int32) {
	queue := make([]int32, 0, len(n.level))
	for j, excess := range n.excess {
		if n.level[j] = unreached; excess < 0 {
			n.level[j], queue = 0, append(queue, int32(j))
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		j := queue[0]
		if n.excess[j] > 0 {
			waiting = append(waiting, j)
		}
		for id := n.first[j]; id != none; id = n.arcs[id].next {
			if from := n.arcs[id].to; n.level[from] == unreached && n.arcs[id^1].room > 0 {
				n.level[from], queue = n.level[j]+1, append(queue, from)
			}
		}
	}
	slices.Reverse(waiting)
	return waiting
}

// discharge pushes a node's excess downhill, and raises the node if some is left. It adds to waiting the nodes that then have work.
func (n *network) discharge(j int32, waiting []int32) []int32 {
	lowest := int32(unreached)
	for id := n.first[j]; id != none; id = n.arcs[id].next {
		a := &n.arcs[id]
		if a.room > 0 && n.level[a.to] < n.level[j] {
			flow := min(n.excess[j], a.room)
			if before := n.excess[a.to]; before <= 0 && before+flow > 0 {
				waiting = append(waiting, a.to)
			}
			a.room -= flow
			n.arcs[id^1].room += flow
			n.excess[a.to] += flow
			if n.excess[j] -= flow; n.excess[j] == 0 {
				return waiting
			}
		}
		if a.room > 0 {
			lowest = min(lowest, n.level[a.to])
		}
	}
	if int(lowest) >= len(n.level) {
		n.level[j] = unreached
		return waiting
	}
	n.level[j] = lowest + 1
	return append(waiting, j)
}
