package model

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"example.com/kinema/features/recording"
	"example.com/kinema/internal/setting"
	"example.com/kinema/learn/segment"
)

// Unsure labels a time in which no outcome scores well enough.
const Unsure = "unsure"

// Defaults and limits of [SegmentOptions]. docs/segments.md says how the defaults were chosen.
const (
	DefaultSmooth      = 0.3
	DefaultMinDuration = 0.4
	DefaultUnsure      = 0.3
	DefaultWindow      = 1.0

	// maxSmoothing, in seconds, bounds the moments that wait for their labels.
	maxSmoothing = 300
)

// SegmentOptions say how a recording is cut into segments. Times are in seconds. Nil or zero gives the default.
type SegmentOptions struct {
	Smooth      *float64 `arg:"seconds" help:"seconds of certainty that a change of label costs"`
	MinDuration *float64 `arg:"seconds" help:"the least that a segment lasts; anything shorter goes to its neighbours"`
	Unsure      *float64 `arg:"score" help:"score under which a time is labelled unsure; 0 for never"`
	Window      float64  `flag:",positive" arg:"seconds" help:"the time that svm and pska classify round each moment"`
	KeepStill   bool     `help:"classify times in which nothing moves as any others, not as background or a still class"`
}

func init() { setting.Defaults(SegmentOptions{}.filled()) }

func (o SegmentOptions) filled() SegmentOptions {
	o.Smooth, o.MinDuration = cmp.Or(o.Smooth, new(DefaultSmooth)), cmp.Or(o.MinDuration, new(DefaultMinDuration))
	o.Unsure, o.Window = cmp.Or(o.Unsure, new(DefaultUnsure)), cmp.Or(o.Window, DefaultWindow)
	return o
}

// Check returns an error that names an option which is out of range.
func (o SegmentOptions) Check() error {
	o = o.filled()
	within := func(name string, value, least, most float64) error {
		if value >= least && value <= most {
			return nil
		}
		return fmt.Errorf("%s must be from %v to %v", name, least, most)
	}
	return cmp.Or(within("smooth", *o.Smooth, 0, maxSmoothing), within("min-duration", *o.MinDuration, 0, maxSmoothing),
		within("unsure", *o.Unsure, 0, 1), within("window", o.Window, recording.WindowStep, recording.LongestWindow))
}

// CanSegment returns the reason, if there is one, why the model cannot cut any recording into segments with these options.
func (m *Model) CanSegment(o SegmentOptions) error {
	if m.Input() != Clips {
		return fmt.Errorf("the model is of %s, and segments need one of clips", m.Input())
	}
	return o.Check()
}

// Segment is a time with one label.
type Segment struct {
	segment.Span
	// Score is the label's mean score over that time or, for [Unsure], the best outcome's.
	Score float32
}

// Segments cuts a recording into segments, which follow each other with no gap. It is [Join] of [Model.Moments].
func (m *Model) Segments(ctx context.Context, f recording.File, o SegmentOptions) iter.Seq2[Segment, error] {
	return Join(m.Moments(ctx, f, o))
}

// Join yields each run of moments with one label as soon as it ends. A fault of the file ends the run that is
// under way. After any other error that run is left out, since its end is not known.
func Join(moments iter.Seq2[Moment, error]) iter.Seq2[Segment, error] {
	return func(yield func(Segment, error) bool) {
		var first, last Moment
		var sums []float64 // of each outcome's score over the run
		deliver := func() bool {
			if sums == nil {
				return true
			}
			sum := slices.Max(sums)
			if first.outcome < len(sums) {
				sum = sums[first.outcome]
			}
			sums = nil
			return yield(Segment{segment.Span{Start: first.Start, End: last.End, Label: first.Label}, float32(sum / (last.End - first.Start))}, nil)
		}
		var failure error
		for m := range recording.Withhold(moments, &failure) { //nolint:errcheck // it is withheld
			if m.Label != first.Label && !deliver() {
				return
			}
			if last = m; sums == nil {
				first, sums = m, make([]float64, len(m.Scores))
			}
			for y, score := range m.Scores {
				sums[y] += float64(score) * (m.End - m.Start)
			}
		}
		if failure != nil && !isFault(failure) {
			sums = nil
		}
		if deliver() && failure != nil {
			yield(Segment{}, failure)
		}
	}
}
