package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"iter"

	"example.com/kinema/features/recording"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/setting"
	"example.com/kinema/model"
	"example.com/kinema/model/footage"
)

// segmenting holds the flags that predict and evaluate share.
type segmenting struct {
	Segments bool `help:"cut each recording into labelled segments"`
	model.SegmentOptions
}

// check only warns of options that do not apply, since they may come from a config file that serves every call.
func (s *segmenting) check(m *monitor) error {
	if !s.Segments && s.SegmentOptions != (model.SegmentOptions{}) {
		m.Warn("the flags " + setting.Names(s.SegmentOptions) + " have no effect without --segments")
	}
	return s.Check()
}

// A finding is one of a recording's segments or, last of all, its totals and any fault.
type finding struct {
	file    recording.File
	segment model.Segment
	totals  totals
	fault   *video.Error
}

// predictSegments returns the number of inputs.
func (a *app) predictSegments(ctx context.Context, m *model.Model, args []string, p predicting, emit func(answer) error) (int, error) {
	if err := m.CanSegment(p.SegmentOptions); err != nil {
		return 0, err
	}
	inputs, err := a.inputs(m, args, p)
	if err != nil {
		return 0, err
	}
	if len(inputs) > 1 && (p.Overlay != "" || p.Format == "vtt") {
		return 0, fmt.Errorf("--overlay and --format vtt take one recording, not %d", len(inputs))
	}
	thrifty.Store(true)
	return len(inputs), p.open(ctx, m.Outcomes(), func(summary, scores *csv.Writer) error {
		of := func(ctx context.Context, i int) iter.Seq2[finding, error] {
			return p.findings(ctx, m, inputs[i], scores)
		}
		// Recordings are worked on side by side, unless their scores would have to be held for their turn.
		streams := []iter.Seq2[finding, error]{parallel.Chain(ctx, len(inputs), of)}
		if scores != nil {
			streams = nil
			for i := range inputs {
				streams = append(streams, of(ctx, i))
			}
		}
		for _, stream := range streams {
			for f, err := range stream {
				if err == nil {
					err = p.deliver(ctx, m, f, summary, emit)
				}
				if err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (p predicting) deliver(ctx context.Context, m *model.Model, f finding, summary *csv.Writer, emit func(answer) error) error {
	row, s := answer{Path: f.file.Path}, f.segment
	if f.totals == nil {
		row.Start, row.End, row.Label, row.Score = json.Number(seconds(s.Start)), json.Number(seconds(s.End)), s.Label, s.Score
		if err := emit(row); err != nil {
			return err
		}
		return p.cut(ctx, f.file, s)
	}
	if f.fault != nil {
		row.Error = f.fault.Err.Error()
		if err := emit(row); err != nil {
			return err
		}
	}
	if summary == nil {
		return nil
	}
	return summary.WriteAll(f.totals.rows(row.Path, m.Outcomes(), row.Error))
}

// findings cuts one recording into segments, and meanwhile writes its scores and its overlay if they are wanted.
func (p predicting) findings(ctx context.Context, m *model.Model, file recording.File, scores *csv.Writer) iter.Seq2[finding, error] {
	return func(yield func(finding, error) bool) {
		moments := m.Moments(ctx, file, p.SegmentOptions)
		if scores != nil {
			moments = scored(moments, file.Path, scores)
		}
		if p.Overlay != "" {
			moments = overlaid(ctx, moments, p.Overlay, m, file)
		}
		last := finding{file: file, totals: totals{}}
		for s, err := range model.Join(moments) {
			if fault, ok := errors.AsType[*video.Error](err); ok && fault.Path == file.Path {
				last.fault = fault
				break
			}
			if !yield(finding{file: file, segment: s}, err) || err != nil {
				return
			}
			last.totals.add(s)
		}
		yield(last, nil)
	}
}

// overlaid passes moments on as the overlay draws them. Their error comes once the overlay has been finished.
func overlaid(ctx context.Context, moments iter.Seq2[model.Moment, error], location string, m *model.Model, file recording.File) iter.Seq2[model.Moment, error] {
	return func(yield func(model.Moment, error) bool) {
		ctx, abandon := context.WithCancel(ctx)
		defer abandon()
		var failure error
		wanted := true
		err := footage.Overlay(ctx, location, m, file, func(draw func(model.Moment) bool) {
			for moment, err := range moments {
				if failure = err; err == nil {
					wanted = yield(moment, nil)
				}
				if !wanted || err != nil && !errors.As(err, new(*video.Error)) {
					abandon()
				}
				if !wanted || err != nil || !draw(moment) {
					return
				}
			}
		})
		if failure == nil || errors.As(failure, new(*video.Error)) {
			failure = cmp.Or(err, failure)
		}
		if wanted && failure != nil {
			yield(model.Moment{}, failure)
		}
	}
}
