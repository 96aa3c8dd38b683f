package main

import (
	"context"
	"fmt"
	"iter"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/npy"
	"example.com/kinema/model"
)

// An extractor yields one row for each frame of a clip, or nil where there is no figure.
type extractor struct {
	rows  func(ctx context.Context, path string, boxes map[int]plane.Rect) iter.Seq2[[]float32, error]
	shape []int   // of a row
	blank float32 // fills the row of a frame with no figure
}

var extractors = map[string]extractor{
	"figure": {figureRows, []int{4}, float32(math.NaN())},
	"efros":  {motionRows, []int{efros.Height, efros.Width, efros.Channels}, 0},
}

func (a *app) extract() *cobra.Command {
	var out, boxes string
	command := &cobra.Command{
		Use:   "extract figure|efros INPUT --out FILE.npy",
		Short: "Write a clip's features for NumPy",
		Long: "Write the features of a clip or a folder of frames as float32.\n\n" +
			"  figure  frames × (x, y, width, height): the figure's box in the clip's pixels, or NaN\n" +
			"  efros   frames × 24 × 16 × (right, left, down, up): its motion at up to 25 frames a second, or zeros",
		Example: "  kinema extract figure clip.mp4 --out boxes.npy",
		Args:    takes("the kind of feature", "INPUT"),
		PreRunE: func(_ *cobra.Command, args []string) error {
			if _, ok := extractors[args[0]]; !ok {
				return fmt.Errorf("%q is not figure or efros", args[0])
			}
			if !strings.EqualFold(filepath.Ext(out), ".npy") {
				return fmt.Errorf("--out must name a file that ends in .npy")
			}
			return nil
		},
		RunE: a.work(func(ctx context.Context, args []string) error {
			boxesOf, err := a.loadBoxes(boxes)
			if err != nil {
				return err
			}
			return extractors[args[0]].save(ctx, args[1], boxesOf(args[1]), out)
		}),
	}
	command.Flags().StringVar(&out, "out", "", "`file` to write")
	boxesFlag(command.Flags(), &boxes)
	return command
}

func (e extractor) save(ctx context.Context, path string, boxes map[int]plane.Rect, out string) error {
	blank := slices.Repeat([]float32{e.blank}, npy.Size(e.shape))
	return npy.Save(out, e.shape, func(yield func([]float32, error) bool) {
		found := false
		for row, err := range e.rows(ctx, path, boxes) {
			if found = found || row != nil; row == nil {
				row = blank
			}
			if !yield(row, err) {
				return
			}
		}
		if !found {
			yield(nil, &video.Error{Path: path, Err: model.ErrNoFigure})
		}
	})
}

func figureRows(ctx context.Context, path string, boxes map[int]plane.Rect) iter.Seq2[[]float32, error] {
	return func(yield func([]float32, error) bool) {
		for s, err := range efros.Sightings(ctx, path, 0, boxes) {
			var row []float32
			if s.Found {
				box := s.SourceBox()
				row = []float32{box.X, box.Y, box.W, box.H}
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

func motionRows(ctx context.Context, path string, boxes map[int]plane.Rect) iter.Seq2[[]float32, error] {
	return func(yield func([]float32, error) bool) {
		for m, err := range efros.Describe(efros.Sightings(ctx, path, efros.Rate, boxes), nil) {
			if !yield(m.Image.Data, err) {
				return
			}
		}
	}
}
