package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/kinema/features/synth"
	"example.com/kinema/internal/files"
	"example.com/kinema/model"
	"example.com/kinema/pipelines"
)

func init() { register((*app).demo) }

func (a *app) demo() *cobra.Command {
	var out string
	command := &cobra.Command{
		Use:     "demo",
		Short:   "Render synthetic clips, then train, evaluate and predict on them",
		Example: "  kinema demo --out demo",
		Args:    takes(),
		RunE: a.work(func(ctx context.Context, _ []string) error {
			scratch, err := os.MkdirTemp("", "kinema-demo-")
			if err != nil {
				return err
			}
			defer func() { _ = os.RemoveAll(scratch) }()
			if a.execution.Cache == "" {
				a.execution.Cache = filepath.Join(scratch, "cache")
			}
			if out != "" {
				return a.runDemo(ctx, out)
			}
			if err := a.runDemo(ctx, filepath.Join(scratch, "demo")); err != nil {
				return err
			}
			a.monitor.Note("these files were temporary; 'kinema demo --out DIR' keeps the clips and the model")
			return nil
		}),
	}
	command.Flags().StringVar(&out, "out", "", "new or empty `folder` in which to keep the clips and the model")
	return command
}

func (a *app) runDemo(ctx context.Context, dir string) error {
	const people, testPeople = 7, 2
	if entries, err := files.List(ctx, dir); files.IgnoreAbsence(err) != nil {
		return err
	} else if len(entries) > 0 {
		return fmt.Errorf("%s is not empty; give --out a new folder", dir)
	}
	a.monitor.Note(fmt.Sprintf("rendering synthetic clips of %d figures doing %d actions", people, len(synth.Actions)))
	manifest, err := synth.WriteSet(ctx, files.Join(dir, "clips"), people, testPeople)
	if err != nil {
		return err
	}
	run := files.Join(dir, "run")
	if err := a.runTraining(ctx, pipelines.Training{Data: pipelines.Data{Location: manifest}, Settings: model.Settings{Seed: a.seed}, Out: run}); err != nil {
		return err
	}

	var unseen []string
	for i, action := range []string{"run", "wave", "jack"} {
		unseen = append(unseen, files.Join(dir, "new-"+action+".mp4"))
		clip := synth.Clip{Action: action, Person: people + 1, Mirror: i%2 == 0, W: 480, H: 360, FPS: 30}
		if err := clip.Save(ctx, unseen[i]); err != nil {
			return err
		}
	}
	fmt.Fprint(a.out, "\nPredictions for a new figure, at another size and frame rate:\n\n")
	return a.runPrediction(ctx, run, unseen, predicting{Format: "csv"})
}
