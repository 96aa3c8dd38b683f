package fragment

import (
	"cmp"
	"slices"
)

const (
	// DefaultLimit bounds a library at about 90 MB, and the comparison of all its pairs at a few CPU minutes.
	DefaultLimit = 50000
	// densest is the fewest frames between the starts of two fragments. Closer ones are nearly copies.
	densest = 2
	// leastMovement is the length of motion under which a fragment shows only noise, as when the figure has left.
	leastMovement = 0.05
)

// Fragment is [Length] frames of a clip.
type Fragment struct {
	// Clip is the caller's number for the clip, and Start the place of the first frame among that clip's frames.
	Clip, Start int
	Vector      []float32

	// turn counts the clip's fragments before any were thinned out.
	turn int
}

// A Library gathers the fragments of many clips. The zero value is ready.
type Library struct {
	Likeness Likeness
	// Limit is the most fragments to hold, although every clip keeps one. Zero means [DefaultLimit].
	Limit int
	// Fragments are in the order of their clips, and then of time.
	Fragments []Fragment

	halvings int
}

// Step returns the number of frames between the starts of a clip's fragments. It doubles whenever the library is full.
func (l *Library) Step() int { return densest << l.halvings }

// Add takes the fragments of a clip, but for those in which nothing moves if there are others.
func (l *Library) Add(clip int, frames []Frame) {
	var moving, still []Fragment
	for start := 0; start+Length <= len(frames); start += densest {
		f := Fragment{Clip: clip, Start: start, Vector: l.Likeness.Vector(frames[start:])}
		if movement(f.Vector) >= leastMovement {
			f.turn = len(moving)
			moving = append(moving, f)
		} else if moving == nil {
			f.turn = len(still)
			still = append(still, f)
		}
	}
	if moving == nil {
		moving = still
	}
	thinned := func(f Fragment) bool { return f.turn%(1<<l.halvings) != 0 }
	l.Fragments = append(l.Fragments, slices.DeleteFunc(moving, thinned)...)
	for len(l.Fragments) > cmp.Or(l.Limit, DefaultLimit) && slices.ContainsFunc(l.Fragments, func(f Fragment) bool { return f.turn > 0 }) {
		l.halvings++
		l.Fragments = slices.DeleteFunc(l.Fragments, thinned)
	}
}

// Vectors returns the vector of each of some fragments.
func Vectors(fragments []Fragment) [][]float32 {
	vectors := make([][]float32, len(fragments))
	for i, f := range fragments {
		vectors[i] = f.Vector
	}
	return vectors
}

// Cover returns fragments that cover every frame of a clip to be rebuilt, which has at least [Length].
// They overlap by half, so that the reconstruction does not jump from one to the next.
func Cover(frames []Frame) (fragments []Fragment) {
	last := len(frames) - Length
	for start := 0; start < last+Length/2; start += Length / 2 {
		fragments = append(fragments, Fragment{Start: min(start, last), Vector: Looks.Vector(frames[min(start, last):])})
	}
	return fragments
}
