package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/efros"
	"example.com/kinema/features/recording"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/learn/segment"
	"example.com/kinema/model"
)

// SegmentScores say how well a model cuts recordings into segments. docs/segments.md defines the figures.
type SegmentScores struct {
	ScoredOn   string `json:"scored_on"`
	Recordings int    `json:"recordings"`
	Rows       int    `json:"rows"`
	// TrainedOn is as in [Scores].
	TrainedOn *int `json:"rows_trained_on,omitempty"`
	SegmentFigures
	// Classes are the labels that are true or were found, in the order of their names.
	Classes []SegmentFigures `json:"classes"`
	// Unscored are the rows that reach past what could be read of their files, or have a label that the model lacks. That time counts as wrong.
	Unscored []Skipped `json:"unscored,omitempty"`
}

// SegmentFigures are those of one label, or of all. Background has time, but no segments.
type SegmentFigures struct {
	Label         string  `json:"label,omitempty"`
	Seconds       float64 `json:"seconds"`
	FrameAccuracy float64 `json:"frame_accuracy"`
	SegmentF1     float64 `json:"segment_f1"`
	True          int     `json:"true_segments"`
	Found         int     `json:"found_segments"`
	Matched       int     `json:"matched_segments"`
}

func figuresOf(label string, t segment.Tally) SegmentFigures {
	return SegmentFigures{label, t.Seconds, t.Accuracy(), t.F1(), t.True, t.Found, t.Matched}
}

// ScoreSegments cuts each of the data's recordings into segments, whole and on this machine, and scores
// the time that the test rows cover or, if the data marks none, the time that any row does.
func (v Evaluation) ScoreSegments(ctx context.Context, o model.SegmentOptions, e Execution) (scores *SegmentScores, err error) {
	m, trained, err := v.load()
	if err != nil {
		return nil, err
	}
	data := v.Data
	if err := m.CanSegment(o); err != nil {
		return nil, err
	}
	if data.Boxes != "" && m.Frames == nil {
		return nil, errBoxes
	}
	data.WholeBackground = true
	err = e.drive(ctx, func(d *driver) error {
		from, err := d.load(data.Location, data.Options, nil)
		if err != nil {
			return err
		}
		if from.input != model.Clips {
			return fmt.Errorf("%s holds %s, but the model is of clips", data.Location, from.input)
		}
		rows := from.testRows()
		boxes, err := d.loadBoxes(data.Boxes, rows)
		if err != nil {
			return err
		}
		byFile := map[string][]dataset.Row{}
		for _, r := range rows {
			byFile[r.Path] = append(byFile[r.Path], r)
		}
		d.Monitor.Begin("segment", "recordings", len(byFile))
		results, err := parallel.Map(ctx, slices.Sorted(maps.Keys(byFile)), func(path string) (comparison, error) {
			defer d.Monitor.Advance()
			return compare(ctx, m, recording.File{Path: path, Boxes: boxes[path]}, o, byFile[path])
		})
		if err != nil {
			return err
		}
		d.Monitor.End(fmt.Sprint(len(results), " recordings"))
		if scores = sumUp(results); rows[0].Test {
			scores.ScoredOn = "test rows"
		}
		if d.warn(scores.Unscored, countedWrong); len(scores.Unscored) == len(rows) {
			return fmt.Errorf("%s: nothing could be scored", data.Location)
		}
		scores.Rows = len(rows)
		scores.TrainedOn, err = d.trainedOn(ctx, v.Run, rows, m.Settings.Crop, trained)
		return err
	})
	return scores, err
}

// A comparison is of one recording's segments with its rows.
type comparison struct {
	tallies  map[string]segment.Tally
	unscored []Skipped
}

func compare(ctx context.Context, m *model.Model, f recording.File, o model.SegmentOptions, rows []dataset.Row) (c comparison, _ error) {
	var found, truth []segment.Span
	var clock frameClock
	var fault *video.Error
	moments := func(yield func(model.Moment, error) bool) {
		for moment, err := range m.Moments(ctx, f, o) {
			if err == nil {
				clock.note(moment)
			}
			if !yield(moment, err) {
				return
			}
		}
	}
	for s, err := range model.Join(moments) {
		if err != nil && !errors.As(err, &fault) {
			return c, err
		} else if err == nil && s.Label != model.Unsure {
			found = append(found, s.Span)
		}
	}
	for _, r := range rows {
		span := clock.span(r)
		switch open := r.Range.End == 0 && r.Range.EndFrame == 0; {
		case fault != nil && (open || span.End > clock.end):
			c.unscored = append(c.unscored, skipped(r, fault.Err.Error()))
		case span.End > clock.end+spareSeconds || span.Start >= clock.end:
			c.unscored = append(c.unscored, skipped(r, fmt.Sprintf("the range runs past the end of the file, which lasts %.1f s", clock.end)))
		default:
			if span.End = min(span.End, clock.end); !slices.Contains(m.Outcomes(), r.Label) {
				c.unscored = append(c.unscored, skipped(r, unknownLabel(r.Label)))
			}
		}
		if span.End <= span.Start { // its length is unknown, but it is a segment that was missed
			span.End = span.Start + spareSeconds
		}
		truth = append(truth, span)
	}
	c.tallies = segment.Compare(truth, found)
	return c, nil
}

// spareSeconds is how far past its file's end a range may run: people round times up to a whole second.
const spareSeconds = 1

// A frameClock tells a frame's time from its number, by the moments of its recording.
type frameClock struct {
	frames []int
	times  []float64
	end    float64
}

func (c *frameClock) note(m model.Moment) {
	c.frames, c.times, c.end = append(c.frames, m.Index), append(c.times, m.Start), m.End
}

// time takes frames to be evenly spaced between two moments, and to go on as they did after the last.
func (c *frameClock) time(frame int) float64 {
	if len(c.frames) < 2 {
		return float64(frame) / efros.Rate
	}
	i, _ := slices.BinarySearch(c.frames, frame)
	i = min(max(i, 1), len(c.frames)-1)
	return c.times[i] + (c.times[i]-c.times[i-1])*float64(frame-c.frames[i])/float64(c.frames[i]-c.frames[i-1])
}

// span returns a row's time.
func (c *frameClock) span(r dataset.Row) segment.Span {
	end := cmp.Or(r.Range.End, c.end)
	if r.Range.EndFrame > 0 {
		end = min(cmp.Or(r.Range.End, math.Inf(1)), c.time(r.Range.EndFrame))
	}
	return segment.Span{Start: max(r.Range.Start, c.time(r.Range.StartFrame)), End: end, Label: r.Label}
}

func sumUp(results []comparison) *SegmentScores {
	scores, tallies := &SegmentScores{ScoredOn: "all rows", Recordings: len(results)}, map[string]segment.Tally{}
	for _, c := range results {
		scores.Unscored = append(scores.Unscored, c.unscored...)
		for label, t := range c.tallies {
			tallies[label] = tallies[label].Plus(t)
		}
	}
	var total segment.Tally
	for _, label := range slices.Sorted(maps.Keys(tallies)) {
		t := tallies[label]
		if label == dataset.Background {
			t = segment.Tally{Seconds: t.Seconds, Right: t.Right}
		}
		if total = total.Plus(t); t != (segment.Tally{}) {
			scores.Classes = append(scores.Classes, figuresOf(label, t))
		}
	}
	scores.SegmentFigures = figuresOf("", total)
	return scores
}
