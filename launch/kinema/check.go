package main

import (
	"context"
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.com/kinema/model"
	"example.com/kinema/pipelines"
)

func init() { register((*app).check) }

func (a *app) check() *cobra.Command {
	var data pipelines.Data
	var test string
	var as printing
	command := &cobra.Command{
		Use:   "check DATA",
		Short: "Look for problems in labelled data",
		Long: "Count the classes, groups and seconds of DATA, and list every unreadable file, copy across splits or labels, slip in\n" +
			"a label and range past a video's end. The exit code is 1 if there is any such problem.",
		Example: "  kinema check clips/\n  kinema check scoring.xlsx --columns path=Video,label=Behaviour --video-root videos/ --json",
		Args:    takes("DATA"),
		PreRunE: func(*cobra.Command, []string) error { return data.Check() },
		RunE: a.work(func(ctx context.Context, args []string) error {
			data.Location = args[0]
			found, err := pipelines.Check(ctx, data, test, a.execution)
			if err != nil {
				return err
			}
			if len(found.Problems) > 0 {
				a.exit = exitFailed
			}
			if as.JSON {
				return pipelines.WriteJSON(a.out, found)
			}
			return printChecked(a.out, found)
		}),
	}
	command.Flags().StringVar(&test, "test", "", "`DATA` in place of the test rows, as for train")
	declare(command.Flags(), &as, &data)
	return command
}

func printChecked(w io.Writer, c *pipelines.Checked) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Rows: %d. Classes: %d. Groups: %d, by %s.", c.Rows, len(c.Classes), c.Groups, printable(c.Grouping))
	timed, lengths := c.Input == model.Clips, ""
	if timed {
		fmt.Fprintf(table, " Files: %d. Labelled seconds: %.1f.", c.Files, c.Seconds)
		lengths = "\tseconds\tshortest\tlongest"
	}
	fmt.Fprintf(table, "\n\n  class\ttrain\ttest\tgroups%s\n", lengths)
	for _, class := range c.Classes {
		if timed {
			lengths = fmt.Sprintf("\t%.1f\t%.2f\t%.2f", class.Seconds, class.Shortest, class.Longest)
		}
		fmt.Fprintf(table, "  %s\t%d\t%d\t%d%s\n", printable(class.Label), class.Train, class.Test, class.Groups, lengths)
	}
	fmt.Fprintln(table)
	for _, note := range c.Notes {
		fmt.Fprintln(table, "note:", printable(note))
	}
	for _, problem := range c.Problems {
		fmt.Fprintln(table, "problem:", printable(problem.Text))
	}
	fmt.Fprintln(table, "Problems:", len(c.Problems))
	return table.Flush()
}
