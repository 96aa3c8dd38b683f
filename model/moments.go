package model

import (
	"context"
	"errors"
	"iter"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/efros"
	"example.com/kinema/features/recording"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/segment"
	"example.com/kinema/learn/svm"
)

// marginTemperature turns the scores of a max-margin model, whose margin is 1, into probabilities.
// It is about what maximum likelihood gives on people who were not trained on.
const marginTemperature = 0.15

// Moment is a frame of a recording in the part family, and a fifth of a second in the kernel family.
type Moment struct {
	// Start and End are in seconds, as a player shows them. A moment ends where the next starts.
	Start, End float64
	// Index is the number of its first frame.
	Index int
	// Scores are those of [Model.Outcomes], before smoothing. They sum to 1.
	Scores []float32
	// Label is that of its segment: an outcome, or [Unsure].
	Label string
	// Figure is what the part family saw.
	Figure Explanation

	outcome int // Label's place in Scores, or past their end
}

// Outcomes returns the model's classes, followed by [dataset.Background] if that is not one of them.
func (m *Model) Outcomes() []string {
	if slices.Contains(m.Classes, dataset.Background) {
		return m.Classes
	}
	return append(slices.Clip(m.Classes), dataset.Background)
}

// Moments labels every moment of a recording, in order and some seconds behind its reading. It uses every core, and
// its memory does not grow with the recording. A fault of the file is a *[video.Error], which follows the moments before it.
func (m *Model) Moments(ctx context.Context, f recording.File, o SegmentOptions) iter.Seq2[Moment, error] {
	return func(yield func(Moment, error) bool) {
		if err := m.CanSegment(o); err != nil {
			yield(Moment{}, err)
			return
		}
		if err := Clips.Accepts(f.Path); err != nil {
			yield(Moment{}, &video.Error{Path: f.Path, Err: err})
			return
		}
		o := o.filled()
		f.Salvage = true
		var failure error
		for moment := range m.smooth(timed(recording.Withhold(m.family().moments(ctx, m, m.Cropped(f), o), &failure)), o) {
			// After any other failure the last labels would be decided on too little.
			if failure != nil && !isFault(failure) {
				break
			}
			if !yield(moment, nil) {
				return
			}
		}
		if failure != nil {
			yield(Moment{}, failure)
		}
	}
}

// isFault reports whether an error is the file's.
func isFault(err error) bool { return errors.As(err, new(*video.Error)) }

// A scored moment has no label or end yet.
type scored struct {
	Moment
	lastIndex int // of its last frame
	lastTime  float64
}

// shares returns the outcomes' scores, given the classes'. With none, the moment is background.
func (m *Model) shares(classes []float32) []float32 {
	outcomes := m.Outcomes()
	scores := make([]float32, len(outcomes))
	if copy(scores, classes) == 0 {
		scores[slices.Index(outcomes, dataset.Background)] = 1
	}
	return scores
}

func (f *Frames) moments(ctx context.Context, m *Model, file recording.File, o SegmentOptions) iter.Seq2[scored, error] {
	calibration := svm.Calibration{Temperature: marginTemperature}
	if f.Marginal {
		calibration.Temperature = 1 // the scores are logarithms of probabilities already
	}
	still, _ := m.WithoutFigure()
	return func(yield func(scored, error) bool) {
		var failure error
		for e := range f.Explain(recording.Withhold(file.MotionInShots(ctx, o.KeepStill), &failure)) { //nolint:errcheck // it is withheld
			scores := m.shares(e.Scores)
			if e.Found {
				calibration.Probabilities(scores, e.Scores)
			} else {
				scores = m.shares(still.Scores)
			}
			if !yield(scored{Moment{Start: e.Time, Index: e.Index, Scores: scores, Figure: e}, e.Index, e.Time}, nil) {
				return
			}
		}
		if failure != nil {
			yield(scored{}, failure)
		}
	}
}

func (v *Vectors) moments(ctx context.Context, m *Model, f recording.File, o SegmentOptions) iter.Seq2[scored, error] {
	e := v.Encoding
	return recording.Windows(ctx, f, e.Descriptors.Features(), e.Vocabulary, o.Window, func(w recording.Window) (scored, error) {
		var p Prediction
		still := w.Still && !o.KeepStill
		if !still || len(m.Still) > 0 {
			predictions, err := v.Classify(ctx, [][]float32{w.Vector})
			if err != nil {
				return scored{}, err
			}
			if p = predictions[0]; still {
				m.keepStillClasses(p.Scores)
			}
		}
		return scored{Moment{Start: w.Time, Index: w.Index, Scores: m.shares(p.Scores)}, w.LastIndex, w.LastTime}, nil
	})
}

// keepStillClasses shares all of the probability among the still classes, in proportion to their own.
func (m *Model) keepStillClasses(scores []float32) {
	const least = 1e-30 // keeps the sum above zero
	var sum float32
	for y, score := range scores {
		if scores[y] = 0; slices.Contains(m.Still, m.Classes[y]) {
			scores[y] = max(score, least)
		}
		sum += scores[y]
	}
	for y := range scores {
		scores[y] /= sum
	}
}

// timed ends each moment at the start of the next. The last frame of all is taken to last as long as those before it.
func timed(moments iter.Seq2[scored, error]) iter.Seq[Moment] {
	return func(yield func(Moment) bool) {
		var before, held scored
		for next := range moments { //nolint:errcheck // it is withheld
			if held.End = next.Start; held.Scores != nil && !yield(held.Moment) {
				return
			}
			before, held = held, next
		}
		if held.End = held.lastTime + 1.0/efros.Rate; held.lastIndex > before.Index {
			held.End = held.lastTime + (held.lastTime-before.Start)/float64(held.lastIndex-before.Index)
		}
		if held.Scores != nil {
			yield(held.Moment)
		}
	}
}

// smooth labels the moments. [Unsure] competes as one more outcome, whose score is always the threshold.
func (m *Model) smooth(moments iter.Seq[Moment], o SegmentOptions) iter.Seq[Moment] {
	names := append(slices.Clip(m.Outcomes()), Unsure)
	return func(yield func(Moment) bool) {
		smoother := segment.Smoother{Penalty: *o.Smooth, MinDuration: *o.MinDuration}
		var waiting []Moment
		release := func(labels []int) bool {
			for i, y := range labels {
				if waiting[i].outcome, waiting[i].Label = y, names[y]; !yield(waiting[i]) {
					return false
				}
			}
			waiting = slices.Delete(waiting, 0, len(labels))
			return true
		}
		for moment := range moments {
			waiting = append(waiting, moment)
			if !release(smoother.Add(segment.Step{Start: moment.Start, End: moment.End, Scores: append(slices.Clip(moment.Scores), float32(*o.Unsure))})) {
				return
			}
		}
		release(smoother.Close())
	}
}
