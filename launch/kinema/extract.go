package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/kinema/internal/npy"
)

func init() { register((*app).extract) }

func (a *app) extract() *cobra.Command {
	var out, boxes string
	var job extraction
	command := &cobra.Command{
		Use:   "extract flow|figure|efros|trajectories|sift INPUT --out FILE.npy",
		Short: "Write one input's features for NumPy",
		Long: "Write the features of a clip, a folder of frames or an image as float32.\n\n" +
			"  flow          (frames − 1) × height × width × (u, v)\n" +
			"  figure        frames × (x, y, width, height): the figure's box in the clip's pixels, or NaN\n" +
			"  efros         frames × 24 × 16 × (right, left, down, up): its motion at up to 25 frames a second, or zeros\n" +
			"  trajectories  tracks × 436: position and size 10, shape 30, HOG 96, HOF 108, MBHx 96, MBHy 96\n" +
			"  sift          patches × 131: x, y and size in the image's pixels, then RootSIFT",
		Example: "  kinema extract figure clip.mp4 --out boxes.npy\n  kinema extract trajectories clip.mp4 --compensate=false --out tracks.npy",
		Args:    takes("the kind of feature", "INPUT"),
		PreRunE: func(_ *cobra.Command, args []string) error {
			if extractors[args[0]] == nil {
				return fmt.Errorf("%q is not flow, figure, efros, trajectories or sift", args[0])
			}
			return checkArrayName(out)
		},
		RunE: a.work(func(ctx context.Context, args []string) error {
			boxesOf, err := a.loadBoxes(boxes)
			if err != nil {
				return err
			}
			job.path, job.boxes, job.warn = args[1], boxesOf(args[1]), a.monitor.Warn
			return npy.Save(ctx, out, func(add func([]float32)) ([]int, error) {
				job.add = add
				return extractors[args[0]](job, ctx)
			})
		}),
	}
	command.Flags().StringVar(&out, "out", "", "`file` to write")
	command.Flags().BoolVar(&job.compensate, "compensate", true, "take the camera's motion out of trajectories")
	boxesFlag(command.Flags(), &boxes)
	return command
}

// checkArrayName keeps an array from replacing a clip or a model.
func checkArrayName(out string) error {
	if !strings.EqualFold(filepath.Ext(out), ".npy") {
		return errors.New("--out must name a file that ends in .npy")
	}
	return nil
}
