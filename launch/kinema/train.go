package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/kinema/internal/files"
	"example.com/kinema/model"
	"example.com/kinema/pipelines"
)

func init() { register((*app).train) }

func (a *app) train() *cobra.Command {
	t := pipelines.Training{Settings: model.Settings{Method: model.Auto}}
	command := &cobra.Command{
		Use:   "train DATA --out RUN",
		Short: "Train a model and score it",
		Long: "Train a model on the training rows of DATA, and score it on the test rows. DATA is a folder of class folders,\n" +
			"labels as CSV, .xlsx, a BORIS export or a list, or a feature table. With no test rows,\n" +
			"the scores are an estimate from groups that are held out.",
		Example: "  kinema train clips/ --out run\n  kinema train clips.csv --method mmhcrf --context 0 --parts 10 --out run\n" +
			"  kinema train scoring.xlsx --columns path=Video,label=Behaviour --video-root videos/ --complete --out run\n" +
			"  kinema train features.csv --test more.csv --method pska --out run",
		Args:    takes("DATA"),
		PreRunE: func(*cobra.Command, []string) error { return t.Check() },
		RunE: a.work(func(ctx context.Context, args []string) error {
			t.Data.Location = args[0]
			return a.runTraining(ctx, t)
		}),
	}
	declare(command.Flags(), &t)
	return command
}

func (a *app) runTraining(ctx context.Context, t pipelines.Training) error {
	metrics, err := pipelines.Train(ctx, t, a.execution)
	if err != nil {
		return err
	}
	fmt.Fprintf(a.out, "Trained %s on %d rows: %s\n", metrics.Settings.Method, metrics.TrainingRows, files.Join(t.Out, model.FileName))
	fmt.Fprintln(a.out, "Report:", files.Join(t.Out, pipelines.ReportName))
	if n := len(metrics.Skipped); n > 0 {
		fmt.Fprintf(a.out, "Training rows left out: %d (listed in %s)\n", n, pipelines.MetricsName)
	}
	switch {
	case metrics.Scores == nil:
		fmt.Fprintln(a.out, "No scores: there are no test rows, and too few groups to hold any out.")
		return nil
	case metrics.Estimate:
		fmt.Fprintf(a.out, "There are no test rows, so this is an estimate (grouped by %s).\n", metrics.Grouping)
	}
	return printScores(a.out, metrics.Scores)
}
