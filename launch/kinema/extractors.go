package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/encode"
	"example.com/kinema/features/flow"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/sift"
	"example.com/kinema/features/trajectory"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/model"
)

// An extraction is one input whose features go to add, row by row.
type extraction struct {
	Out        string `arg:"file" help:".npy file to write"`
	Compensate bool   `help:"take the camera's motion out of trajectories (default true)"`
	boxing

	path  string
	boxes map[int]plane.Rect
	warn  func(string)
	add   func(rows []float32)
}

// An extractor is a kind of feature. It returns the shape of a row.
type extractor struct {
	name, shape string
	run         func(extraction, context.Context) ([]int, error)
}

// extractors returns the usual ones, and one for each other registered descriptor.
func extractors() []extractor {
	all := slices.Clone(usualExtractors)
	for _, name := range model.Features {
		if !slices.ContainsFunc(all, func(e extractor) bool { return e.name == string(name) }) {
			features := model.NewDescriptors("", model.Settings{KernelSettings: model.KernelSettings{Features: name}}).Features()
			all = append(all, extractor{string(name), fmt.Sprint("descriptors × ", features.Layout().Width), func(e extraction, ctx context.Context) ([]int, error) {
				return []int{features.Layout().Width}, encode.Describe(ctx, e.path, features, func(rows matrix.Dense) { e.add(rows.Data) })
			}})
		}
	}
	return all
}

var usualExtractors = []extractor{
	{"flow", "(frames − 1) × height × width × (u, v)", extraction.flow},
	{"figure", "frames × (x, y, width, height): the figure's box in the clip's pixels, or NaN", extraction.figure},
	{"efros", "frames × 24 × 16 × (right, left, down, up): its motion at up to 25 frames a second, or zeros", extraction.motion},
	{"trajectories", "tracks × 436: position and size 10, shape 30, HOG 96, HOF 108, MBHx 96, MBHy 96", extraction.trajectories},
	{"sift", "patches × 131: x, y and size in the image's pixels, then RootSIFT", extraction.sift},
}

func (e extraction) fault(cause error) error { return &video.Error{Path: e.path, Err: cause} }

func (e extraction) flow(ctx context.Context) (shape []int, _ error) {
	var dense flow.Dense
	var pairs []float32
	for frame, err := range video.Frames(ctx, e.path, video.Options{}) {
		if err != nil {
			return nil, err
		}
		if field, ok := dense.Next(frame.Image); ok {
			pairs, shape = pairs[:0], []int{field.U.H, field.U.W, 2}
			for i, u := range field.U.Pix {
				pairs = append(pairs, u, field.V.Pix[i])
			}
			e.add(pairs)
		}
	}
	if shape == nil {
		return nil, e.fault(errors.New("flow needs at least two frames"))
	}
	return shape, nil
}

func (e extraction) figure(ctx context.Context) ([]int, error) {
	fault, nan := e.fault(model.ErrNoFigure), float32(math.NaN())
	for s, err := range efros.Sightings(ctx, e.path, 0, e.boxes) {
		if err != nil {
			return nil, err
		}
		box := plane.Rect{X: nan, Y: nan, W: nan, H: nan}
		if s.Found {
			box, fault = s.SourceBox(), nil
		}
		e.add([]float32{box.X, box.Y, box.W, box.H})
	}
	return []int{4}, fault
}

func (e extraction) motion(ctx context.Context) ([]int, error) {
	fault := e.fault(model.ErrNoFigure)
	for m, err := range efros.Describe(efros.Sightings(ctx, e.path, efros.Rate, e.boxes), nil) {
		if err != nil {
			return nil, err
		}
		if m.Found() {
			fault = nil
		} else {
			m.Image = matrix.New(1, efros.Size)
		}
		e.add(m.Image.Data)
	}
	return []int{efros.Height, efros.Width, efros.Channels}, fault
}

func (e extraction) trajectories(ctx context.Context) ([]int, error) {
	// A track's relative time needs the clip's length, which only decoding tells.
	frames := 0
	for _, err := range video.Frames(ctx, e.path, trajectory.Published(e.Compensate, 0).Reading()) {
		if err != nil {
			return nil, err
		}
		frames++
	}
	features := trajectory.Published(e.Compensate, frames)
	tracks := 0
	err := encode.Describe(ctx, e.path, features, func(rows matrix.Dense) {
		tracks += rows.Rows
		e.add(rows.Data)
	})
	if err == nil && tracks == 0 {
		e.warn(e.path + ": there are no trajectories, since nothing moves for 15 frames on end")
	}
	return []int{features.Layout().Width}, err
}

func (e extraction) sift(ctx context.Context) ([]int, error) {
	if !video.IsImage(e.path) {
		return nil, e.fault(errors.New("sift takes one image"))
	}
	features := sift.Options{KeepSides: true}
	for frame, err := range video.Frames(ctx, e.path, features.Reading()) {
		if err != nil {
			return nil, err
		}
		e.add(features.InPixels(frame).Data)
	}
	return []int{sift.Width}, nil
}
