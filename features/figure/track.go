package figure

import (
	"slices"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
)

const (
	// stretch is how long one estimate of the empty scene serves, in seconds.
	stretch = 1.5
	// margin is how far before and after its stretch an estimate looks, in seconds:
	// time for somebody who walks to uncover what is behind them.
	margin = 1.5
	// samples is how many frames an estimate uses.
	samples = 15
)

// Track finds the figure in each frame with no annotation. It expects one upright
// person who moves at least a limb, and a camera that is nearly still. It reads
// under four seconds ahead of what it has delivered, and starts afresh at a cut.
// If frames ends in an error, the frames before the error are delivered first.
func Track(frames video.Stream) Stream {
	return func(yield func(Sighting, error) bool) {
		var t tracker
		for frame, err := range frames {
			if err != nil {
				if t.flush(yield) {
					yield(Sighting{}, err)
				}
				return
			}
			t.push(frame)
			if frame.Time > t.held[t.next].Time+stretch+margin+cutReach && !t.deliver(yield) {
				return
			}
		}
		t.flush(yield)
	}
}

// heldFrame is a frame that the tracker still needs.
type heldFrame struct {
	video.Frame
	whole  grid
	cells  plane.Bytes // on the whole grid
	change float64     // from the frame before
}

// on returns the frame's cells on a grid.
func (f heldFrame) on(g grid) plane.Bytes {
	if g == f.whole {
		return f.cells
	}
	return g.reduce(f.Image)
}

// tracker holds the frames round the stretch that it will deliver next.
type tracker struct {
	held    []heldFrame
	next    int  // the first held frame that is not yet delivered
	grid    grid // of the latest stage
	locator locator
}

func (t *tracker) push(frame video.Frame) {
	latest := heldFrame{Frame: frame, whole: gridOf(bounds(frame.Image), gridSide)}
	latest.cells = latest.whole.reduce(frame.Image)
	if len(t.held) > 0 {
		latest.change = changeBetween(t.held[len(t.held)-1], latest)
	}
	t.held = append(t.held, latest)
}

// flush delivers all that is left, and reports whether the consumer wants more.
func (t *tracker) flush(yield func(Sighting, error) bool) bool {
	for t.next < len(t.held) {
		if !t.deliver(yield) {
			return false
		}
	}
	return true
}

// deliver delivers one stretch, and reports whether the consumer wants more.
func (t *tracker) deliver(yield func(Sighting, error) bool) bool {
	start := t.held[t.next].Time
	end, cut := t.next+1, false
	for ; end < len(t.held); end++ {
		if cut = isCut(t.held, end); cut || t.held[end].Time > start+stretch+margin {
			break
		}
	}
	// No later frames will improve on this estimate if it reaches the end of the shot.
	final := cut || end == len(t.held)
	stage := stageOf(sample(t.held[:end]))
	if stage.grid != t.grid {
		t.grid, t.locator = stage.grid, locator{}
	}
	for ; t.next < end && (final || t.held[t.next].Time <= start+stretch); t.next++ {
		if !yield(t.sight(t.held[t.next], stage.scene), nil) {
			return false
		}
	}

	spent := 0
	if final {
		spent, t.locator = end, locator{}
	}
	for spent < t.next-1 && t.held[spent].Time < t.held[t.next].Time-margin {
		spent++
	}
	t.held, t.next = slices.Delete(t.held, 0, spent), t.next-spent
	return true
}

func (t *tracker) sight(frame heldFrame, scene *backdrop) Sighting {
	if scene != nil {
		if box, accompanied := t.locator.locate(frame.on(t.grid), scene); hasArea(box) {
			return Sighting{Frame: frame.Frame, Box: t.grid.pixels(box), Found: true, Accompanied: accompanied}
		}
	}
	return Sighting{Frame: frame.Frame}
}

// sample returns evenly spaced frames.
func sample(frames []heldFrame) []heldFrame {
	chosen := make([]heldFrame, min(samples, len(frames)))
	for i := range chosen {
		chosen[i] = frames[(2*i+1)*len(frames)/(2*len(chosen))]
	}
	return chosen
}
