package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"slices"

	"example.com/kinema/internal/npy"
)

func init() { register((*app).extract) }

func (a *app) extract() *cobra.Command {
	job, all := extraction{Compensate: true}, extractors()
	var kinds []string
	var shapes strings.Builder
	for _, e := range all {
		kinds = append(kinds, e.name)
		fmt.Fprintf(&shapes, "\n  %-13s %s", e.name, e.shape)
	}
	command := &cobra.Command{
		Use:     "extract " + strings.Join(kinds, "|") + " INPUT --out FILE.npy",
		Short:   "Write one input's features for NumPy",
		Long:    "Write the features of a clip, a folder of frames or an image as float32.\n" + shapes.String(),
		Example: "  kinema extract figure clip.mp4 --out boxes.npy\n  kinema extract trajectories clip.mp4 --compensate=false --out tracks.npy",
		Args:    takes("the kind of feature", "INPUT"),
		PreRunE: func(_ *cobra.Command, args []string) error {
			if !slices.Contains(kinds, args[0]) {
				return fmt.Errorf("%q is not one of %v", args[0], kinds)
			}
			return checkArrayName(job.Out)
		},
		RunE: a.work(func(ctx context.Context, args []string) error {
			boxesOf, err := a.loadBoxes(job.Boxes)
			if err != nil {
				return err
			}
			job.path, job.boxes, job.warn = args[1], boxesOf(args[1]), a.monitor.Warn
			return npy.Save(ctx, job.Out, func(add func([]float32)) ([]int, error) {
				job.add = add
				return all[slices.Index(kinds, args[0])].run(job, ctx)
			})
		}),
	}
	declare(command.Flags(), &job)
	return command
}

// checkArrayName keeps an array from replacing a clip or a model.
func checkArrayName(out string) error {
	if !strings.EqualFold(filepath.Ext(out), ".npy") {
		return errors.New("--out must name a file that ends in .npy")
	}
	return nil
}
