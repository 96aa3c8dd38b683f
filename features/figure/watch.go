package figure

import (
	"iter"
	"slices"

	"example.com/kinema/features/video"
)

const (
	// peakNoise multiplies the mean difference: over six standard deviations, since compression makes noise uneven.
	peakNoise = 8
	// loudestNoise, in grey levels, bounds what is put down to noise, so that a moving camera is not.
	loudestNoise = 3 * faintest
)

// Watched is an item of a stream, with what happens to the whole picture at its frame.
type Watched[T any] struct {
	Item T
	// BeforeCut is whether the next frame begins another shot.
	BeforeCut bool
	// Still is whether the picture is, but for noise, the same as a third of a second before or after.
	Still bool
}

// Watch finds the cuts that [Track] finds, and stillness, in a stream of items that each have a frame. It reads
// under a second ahead. If the stream ends in an error, the items before the error are delivered first.
func Watch[T any](items iter.Seq2[T, error], frameOf func(T) video.Frame) iter.Seq2[Watched[T], error] {
	return func(yield func(Watched[T], error) bool) {
		var t tracker
		var waiting []T // the items of the held frames from t.next on
		deliver := func() bool {
			w := Watched[T]{waiting[0], t.next+1 < len(t.held) && isCut(t.held, t.next+1), isStill(t.held, t.next)}
			for len(t.held) > 1 && t.held[1].Time <= t.held[t.next].Time-cutReach {
				t.held, t.next = slices.Delete(t.held, 0, 1), t.next-1
			}
			waiting, t.next = slices.Delete(waiting, 0, 1), t.next+1
			return yield(w, nil)
		}
		var failure error
		for item, err := range items {
			if failure = err; err != nil {
				break
			}
			t.push(frameOf(item))
			waiting = append(waiting, item)
			for len(waiting) > 2 && frameOf(item).Time > t.held[t.next+1].Time+cutReach {
				if !deliver() {
					return
				}
			}
		}
		for len(waiting) > 0 {
			if !deliver() {
				return
			}
		}
		if failure != nil {
			yield(Watched[T]{}, failure)
		}
	}
}

// isStill reports whether frame i looks like the nearest frame, on either side, that is cutReach away.
func isStill(frames []heldFrame, i int) bool {
	for _, step := range [...]int{-1, 1} {
		j := i
		for j >= 0 && j < len(frames) && float64(step)*(frames[j].Time-frames[i].Time) < cutReach {
			j += step
		}
		if j >= 0 && j < len(frames) && alike(frames[i], frames[j]) {
			return true
		}
	}
	return false
}

// alike reports whether no cell of two frames differs by much more than the mean, as one in which something moved would.
func alike(a, b heldFrame) bool {
	if a.whole != b.whole {
		return false
	}
	sum, most := 0, 0
	for i, level := range a.cells.Pix {
		change := distance(level, b.cells.Pix[i])
		sum, most = sum+change, max(most, change)
	}
	return most <= faintest || most <= min(loudestNoise, peakNoise*sum/len(a.cells.Pix))
}
