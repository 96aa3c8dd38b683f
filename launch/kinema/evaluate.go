package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"cmp"

	"example.com/kinema/learn/segment"
	"example.com/kinema/model"
	"example.com/kinema/pipelines"
)

func init() { register((*app).evaluate) }

func (a *app) evaluate() *cobra.Command {
	var request pipelines.Evaluation
	var as printing
	var cutting segmenting
	command := &cobra.Command{
		Use:     "evaluate RUN DATA",
		Short:   "Score a model on labelled data",
		Long:    "Score a model on the test rows of DATA or, if it marks none, on all its rows.\nWith --segments, whole recordings are cut into segments, which are scored against the rows' times.",
		Example: "  kinema evaluate run new-clips/ --json\n  kinema evaluate run annotations.csv --segments",
		Args:    takes("RUN", "DATA"),
		PreRunE: func(*cobra.Command, []string) error { return cmp.Or(request.Data.Check(), cutting.check(a.monitor)) },
		RunE: a.work(func(ctx context.Context, args []string) error {
			request.Run, request.Data.Location = args[0], args[1]
			if cutting.Segments {
				return a.evaluateSegments(ctx, request, cutting.SegmentOptions, as.JSON)
			}
			scores, err := request.Score(ctx, a.execution)
			if err != nil {
				return err
			}
			if as.JSON {
				return pipelines.WriteJSON(a.out, scores)
			}
			return printScores(a.out, scores)
		}),
	}
	declare(command.Flags(), &as, &request, &cutting)
	return command
}

func printTrainedOn(w io.Writer, trainedOn *int, rows int) {
	if trainedOn != nil && *trainedOn > 0 {
		fmt.Fprintf(w, "Rows that the model was trained on, which flatter it: %d of %d\n", *trainedOn, rows)
	}
}

func printScores(w io.Writer, s *pipelines.Scores) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Scored on %s (%d)\n", s.ScoredOn, s.Rows)
	printTrainedOn(table, s.TrainedOn, s.Rows)
	if absent := slices.DeleteFunc(slices.Clone(s.Classes), func(c pipelines.ClassScores) bool { return c.Rows > 0 }); len(absent) > 0 {
		fmt.Fprintf(table, "They cover only %d of %d classes\n", len(s.Classes)-len(absent), len(s.Classes))
	}
	if len(s.Unscored) > 0 {
		fmt.Fprintf(table, "Rows that could not be scored, counted as wrong: %d\n", len(s.Unscored))
	}
	if s.FrameScores != nil && s.FramesWithoutFigure > 0 {
		fmt.Fprintf(table, "Frames with no figure, counted as wrong: %d of %d\n", s.FramesWithoutFigure, s.Frames)
	}
	fmt.Fprintf(table, "\n  accuracy\t%.4f\n  mean class accuracy\t%.4f\n  mean average precision\t%.4f\n", s.Accuracy, s.MeanClassAccuracy, s.MeanAveragePrecision)
	if s.FrameScores != nil {
		fmt.Fprintf(table, "  frame accuracy\t%.4f\n", s.FrameAccuracy)
	}
	fmt.Fprintln(table, "\n  class\tcorrect\taverage precision")
	for _, c := range s.Classes {
		precision := "-" // it says nothing unless some rows have the class and some do not
		if c.Rows > 0 && c.Rows < s.Rows {
			precision = fmt.Sprintf("%.4f", c.AveragePrecision)
		}
		fmt.Fprintf(table, "  %s\t%d of %d\t%s\n", printable(c.Label), c.Correct, c.Rows, precision)
	}
	return table.Flush()
}

func (a *app) evaluateSegments(ctx context.Context, request pipelines.Evaluation, o model.SegmentOptions, asJSON bool) error {
	s, err := request.ScoreSegments(ctx, o, a.execution)
	if err != nil {
		return err
	}
	if asJSON {
		return pipelines.WriteJSON(a.out, s)
	}
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Scored on %s (%.1f s)\n", s.ScoredOn, s.Seconds)
	printTrainedOn(table, s.TrainedOn, s.Rows)
	if len(s.Unscored) > 0 {
		fmt.Fprintf(table, "Rows that could not be scored, counted as wrong: %d\n", len(s.Unscored))
	}
	fmt.Fprintf(table, "\n  frame accuracy\t%.4f\n  segment F1 at an overlap of %v\t%.4f\n", s.FrameAccuracy, segment.Overlap, s.SegmentF1)
	fmt.Fprintln(table, "\n  class\tseconds\tframe accuracy\ttrue segments\tfound\tmatched")
	for _, c := range s.Classes {
		fmt.Fprintf(table, "  %s\t%.1f\t%.4f\t%d\t%d\t%d\n", printable(c.Label), c.Seconds, c.FrameAccuracy, c.True, c.Found, c.Matched)
	}
	return table.Flush()
}
