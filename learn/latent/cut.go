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
	source, sink := int32(len(gain)), int32(len(gain)+1)
	n := network{first: slices.Repeat([]int32{none}, len(gain)+2), level: make([]int32, len(gain)+2), sink: sink}
	for j, value := range gain {
		if value > 0 {
			n.join(source, int32(j), value, 0)
		} else if value < 0 {
			n.join(int32(j), sink, -value, 0)
		}
	}
	for e, edge := range g {
		if penalty[e] > 0 {
			n.join(edge[0], edge[1], penalty[e], penalty[e])
		}
	}
	// Dinic's algorithm: fill all the shortest paths, until there are none.
	for n.survey(source) {
		n.untried = append(n.untried[:0], n.first...)
		n.push(source, math.Inf(1))
	}
	h := make(Labelling, len(gain))
	for j := range h {
		if n.level[j] != none {
			h[j] = 1
		}
	}
	return h
}

const none = -1

// A network holds each node's arcs as a linked list. Arcs 2i and 2i+1 are each other's reverse.
type network struct {
	arcs           []arc
	first, untried []int32 // arcs, by node
	level          []int32 // steps from the source along arcs that have room
	sink           int32
}

type arc struct {
	to, next int32
	room     float64
}

func (n *network) join(from, to int32, forwards, backwards float32) {
	id := int32(len(n.arcs))
	n.arcs = append(n.arcs, arc{to, n.first[from], float64(min(forwards, math.MaxFloat32))})
	n.first[from] = id
	n.arcs = append(n.arcs, arc{from, n.first[to], float64(min(backwards, math.MaxFloat32))})
	n.first[to] = id + 1
}

// survey sets the levels, and reports whether the sink can be reached.
func (n *network) survey(source int32) bool {
	for j := range n.level {
		n.level[j] = none
	}
	n.level[source] = 0
	for queue := []int32{source}; len(queue) > 0; queue = queue[1:] {
		for id := n.first[queue[0]]; id != none; id = n.arcs[id].next {
			if a := n.arcs[id]; a.room > 0 && n.level[a.to] == none {
				n.level[a.to], queue = n.level[queue[0]]+1, append(queue, a.to)
			}
		}
	}
	return n.level[n.sink] != none
}

// push sends up to limit from a node to the sink, a level at a time, and returns how much it sent.
func (n *network) push(from int32, limit float64) (sent float64) {
	if from == n.sink {
		return limit
	}
	for ; n.untried[from] != none; n.untried[from] = n.arcs[n.untried[from]].next {
		id := n.untried[from]
		if a := &n.arcs[id]; a.room > 0 && n.level[a.to] == n.level[from]+1 {
			flow := n.push(a.to, min(limit-sent, a.room))
			a.room -= flow
			n.arcs[id^1].room += flow
			if flow >= limit-sent {
				return limit // exactly, so that the arc which set the limit is left with no room at all
			}
			sent += flow
		}
	}
	return sent
}
