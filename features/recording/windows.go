package recording

import (
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"example.com/kinema/features/encode"
	"example.com/kinema/features/figure"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

const (
	// WindowStep is the seconds from one window to the next.
	WindowStep = 0.2
	// LongestWindow is in seconds, and bounds the memory for their sums.
	LongestWindow = 30
	// lagSteps is how many steps after its middle a trajectory, which lasts 0.5 to 0.9 s, is completed.
	lagSteps = 2
	// stepSlack, in steps, keeps rounding from moving a frame across a bound that it lies on.
	stepSlack = 1e-6
	// fewestMoving is the moving descriptors a second under which they are taken for noise.
	fewestMoving = 10
	// enoughRows is about how many of a step's descriptors are encoded. More take time, and hardly change a window's vector.
	enoughRows = 800
)

// Window is a step of a recording, of [WindowStep] or less, with the features of the time round it.
type Window struct {
	// Index and Time are those of the step's first frame, and LastIndex and LastTime those of its last.
	Index, LastIndex int
	Time, LastTime   float64
	// Still is whether the picture hardly changes in the step, or nothing was followed as it moved in the window.
	Still  bool
	Vector []float32
}

// Windows yields what judge makes of each window of a file, in order. A window lasts so many seconds, or a whole shot if
// that is shorter, and never spans a cut. Judge is called on every core, so that only its results are held, and no vectors.
// If the file stops decoding, the windows before that come before the error.
func Windows[T any](ctx context.Context, f File, features encode.Features, v *encode.Vocabulary, seconds float64, judge func(Window) (T, error)) iter.Seq2[T, error] {
	return inOrder(ctx, f, func(ctx context.Context, c Chunk) iter.Seq2[T, error] {
		return func(yield func(T, error) bool) {
			var result T
			if !(seconds > 0 && seconds <= LongestWindow) {
				yield(result, fmt.Errorf("a window must last above 0 and at most %v s, not %v", LongestWindow, seconds))
				return
			}
			// The first of a chunk's windows lies no further back than this, even if a cut follows at once.
			frames := c.frames(ctx, features.Reading(), c.span.Start-seconds-descriptorLead)
			for w, err := range windowsOf(stepsOf(frames, features, v), v, max(int(math.Round(seconds/WindowStep)), 1)) {
				switch {
				case err != nil:
				case c.span.Past(w.Index, w.Time):
					return
				case !c.span.Contains(w.Index, w.Time):
					continue
				default:
					result, err = judge(w)
				}
				if !yield(result, err) || err != nil {
					return
				}
			}
		}
	})
}

// A step has the sums of the descriptors that were completed in it.
type step struct {
	Window
	sums     encode.Sums
	moving   int // descriptors
	endsShot bool
}

// stepsOf describes each shot as a clip of its own, and cuts it into steps at multiples of [WindowStep].
func stepsOf(frames video.Stream, features encode.Features, v *encode.Vocabulary) iter.Seq2[step, error] {
	number := func(time float64) float64 { return math.Floor(time/WindowStep + stepSlack) }
	return func(yield func(step, error) bool) {
		var s *step
		var describer encode.Describer
		var stillness int // the step's still frames, less its others
		layout := features.Layout()
		sample := encode.NewSampler(layout.Width, enoughRows, 0)
		add := func(rows matrix.Dense) {
			sample.Add(rows)
			s.moving += layout.Complete(rows)
		}
		deliver := func(endsShot bool) bool {
			if endsShot {
				describer.Close()
				describer = nil
			}
			done, encoder := *s, v.NewEncoder()
			encoder.Add(sample.Rows())
			done.sums, done.Still, done.endsShot = encoder.Sums(), stillness > 0, endsShot
			if seen := sample.Seen(); seen > enoughRows { // the sample stands for all
				simd.Affine(done.sums, float32(seen)/enoughRows, done.sums, 0)
			}
			s, stillness = nil, 0
			return yield(done, nil)
		}
		var failure error
		for w := range figure.Watch(Withhold(frames, &failure), func(f video.Frame) video.Frame { return f }) { //nolint:errcheck // it is withheld
			f := w.Item
			if s != nil && number(f.Time) != number(s.Time) && !deliver(false) {
				return
			}
			if s == nil {
				s = &step{Window: Window{Index: f.Index, Time: f.Time}}
				sample.Restart(uint64(f.Index))
			}
			if describer == nil {
				describer = features.Start(add)
			}
			describer.Add(f)
			s.LastIndex, s.LastTime = f.Index, f.Time
			if stillness--; w.Still {
				stillness += 2
			}
			if w.BeforeCut && !deliver(true) {
				return
			}
		}
		if (s == nil || deliver(true)) && failure != nil {
			yield(step{}, failure)
		}
	}
}

// windowsOf gives each step the vector of so many steps round it. Near the ends of a shot they are moved inwards.
func windowsOf(steps iter.Seq2[step, error], v *encode.Vocabulary, width int) iter.Seq2[Window, error] {
	return func(yield func(Window, error) bool) {
		var latest []step    // of this shot, up to the width
		var waiting []Window // for the steps ahead of them
		for s, err := range steps {
			if err != nil {
				yield(Window{}, err)
				return
			}
			latest, waiting = append(latest, s), append(waiting, s.Window)
			latest = slices.Delete(latest, 0, max(len(latest)-width, 0))
			ready := len(waiting)
			if !s.endsShot {
				if ready -= width/2 + lagSteps; ready <= 0 || len(latest) < width {
					continue
				}
			}
			vector, still := summarise(latest, v)
			for _, w := range waiting[:ready] {
				if w.Vector, w.Still = vector, w.Still || still; !yield(w, nil) {
					return
				}
			}
			if waiting = slices.Delete(waiting, 0, ready); s.endsShot {
				latest = nil
			}
		}
	}
}

func summarise(steps []step, v *encode.Vocabulary) (vector []float32, still bool) {
	encoder, moving := v.NewEncoder(), 0
	for _, s := range steps {
		encoder.Merge(s.sums)
		moving += s.moving
	}
	return encoder.Vector(), float64(moving) < fewestMoving*WindowStep*float64(len(steps))
}
