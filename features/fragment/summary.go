package fragment

import (
	"cmp"
	"math"
	"slices"

	"example.com/kinema/features/efros"
	"example.com/kinema/learn/cluster"
)

const (
	// Neighbours is how many similar fragments each is linked to in a [Graph]. More join actions that are merely alike.
	Neighbours = 10
	// episode is the number of frames within which a clip's fragments are alike merely for showing the same person and place.
	episode = 6 * efros.Rate
)

// around returns, for each of a library's fragments, those of the same clip that start under a number of frames away.
func around(fragments []Fragment, frames int) []Span {
	spans := make([]Span, len(fragments))
	for i, f := range fragments {
		from := func(start int) int {
			at, _ := slices.BinarySearchFunc(fragments, start, func(o Fragment, start int) int { return cmp.Or(o.Clip-f.Clip, o.Start-start) })
			return at
		}
		spans[i] = Span{from(f.Start - frames + 1), from(f.Start + frames)}
	}
	return spans
}

// Episodes returns, for each of a library's fragments, those that a search for its [Neighbours] should skip.
func Episodes(fragments []Fragment) []Span { return around(fragments, episode) }

// Graph links each of a library's fragments to its matches, and to the fragments with which it shares frames. The
// matches, which are from other episodes, keep a cluster from being one person. The others keep it from being one
// instant of a movement. γ is one over the mean distance of the furthest match, and shared frames count as that far apart.
func Graph(fragments []Fragment, matches [][]Match) cluster.Graph {
	var furthest, matched float64
	for _, found := range matches {
		if len(found) > 0 {
			furthest, matched = furthest+float64(found[len(found)-1].Distance), matched+1
		}
	}
	gamma, links := matched/cmp.Or(furthest, 1), make([][]cluster.Link, len(fragments))
	for i, overlapping := range around(fragments, Length) {
		for _, m := range matches[i] {
			links[i] = append(links[i], cluster.Link{To: int32(m.Row), Weight: m.similarity(gamma)})
		}
		for j := overlapping.First; j < overlapping.End; j++ {
			if j != i {
				links[i] = append(links[i], cluster.Link{To: int32(j), Weight: 1 / math.E})
			}
		}
	}
	return cluster.Join(links)
}

// Central returns up to n of a cluster's most central fragments. They share no frame, and are from different clips if they can be.
func Central(fragments []Fragment, p cluster.Partition, which, n int) (central []Fragment) {
	var members []int
	for i, c := range p.Members {
		if c == which {
			members = append(members, i)
		}
	}
	slices.SortStableFunc(members, func(a, b int) int { return cmp.Compare(p.Centrality[b], p.Centrality[a]) })
	for _, apart := range []int{math.MaxInt, Length} {
		for _, i := range members {
			f := fragments[i]
			near := func(o Fragment) bool { return o.Clip == f.Clip && max(o.Start-f.Start, f.Start-o.Start) < apart }
			if len(central) < n && !slices.ContainsFunc(central, near) {
				central = append(central, f)
			}
		}
	}
	return central
}
