package main

import (
	"context"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.com/kinema/pipelines"
)

func (a *app) evaluate() *cobra.Command {
	var data pipelines.Data
	var asJSON bool
	command := &cobra.Command{
		Use:     "evaluate RUN DATA",
		Short:   "Score a model on labelled clips",
		Long:    "Score a model on the test rows of DATA or, if it marks none, on all its rows.",
		Example: "  kinema evaluate run new-clips/ --json",
		Args:    takes("RUN", "DATA"),
		RunE: a.work(func(ctx context.Context, args []string) error {
			data.Location = args[1]
			scores, err := pipelines.Evaluate(ctx, args[0], data, a.execution)
			if err != nil {
				return err
			}
			if asJSON {
				return pipelines.WriteJSON(a.out, scores)
			}
			return printScores(a.out, scores)
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the figures as JSON")
	boxesFlag(command.Flags(), &data.Boxes)
	return command
}

func printScores(w io.Writer, s *pipelines.Scores) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Scored on %s: %d clips, %d frames\n", s.ScoredOn, s.Clips, s.Frames)
	if len(s.Unscored) > 0 || s.FramesWithoutFigure > 0 {
		fmt.Fprintf(table, "Counted as wrong: %d clips that could not be scored, %d frames with no figure\n", len(s.Unscored), s.FramesWithoutFigure)
	}
	fmt.Fprintf(table, "\n  accuracy\t%.4f\n  mean class accuracy\t%.4f\n  mean average precision\t%.4f\n  frame accuracy\t%.4f\n",
		s.Accuracy, s.MeanClassAccuracy, s.MeanAveragePrecision, s.FrameAccuracy)
	fmt.Fprintln(table, "\n  class\tcorrect\taverage precision")
	for _, c := range s.Classes {
		if c.Clips > 0 {
			fmt.Fprintf(table, "  %s\t%d of %d\t%.4f\n", printable(c.Label), c.Correct, c.Clips, c.AveragePrecision)
		}
	}
	return table.Flush()
}
