package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.com/kinema/internal/files"
	"example.com/kinema/pipelines"
)

func init() { register((*app).summarise) }

func (a *app) summarise() *cobra.Command {
	var r pipelines.SummaryRequest
	command := &cobra.Command{
		Use:     "summarize RUN --class NAME --out DIR",
		Aliases: []string{"summarise"},
		Short:   "Show the movements that recur in a class",
		Long: "Group the ten-frame fragments of a class's training clips, and show each group's most central\n" +
			"fragments as a filmstrip and as clips.",
		Example: "  kinema summarize run --class bend --out bend-summary",
		Args:    takes("RUN"),
		PreRunE: func(*cobra.Command, []string) error {
			switch {
			case len(r.Classes) == 0:
				return errors.New("--class is missing")
			case r.Out == "":
				return errors.New("--out is missing")
			}
			return r.Check()
		},
		RunE: a.work(func(ctx context.Context, args []string) error {
			r.Run, r.Seed = args[0], a.seed
			summary, err := pipelines.Summarize(ctx, r, a.execution)
			if err != nil {
				return suggestData(err)
			}
			return printSummary(a.out, summary, r.Out)
		}),
	}
	declare(command.Flags(), &r)
	dataFlag(command, &r.Footage)
	return command
}

func printSummary(w io.Writer, s *pipelines.Summary, folder string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Grouped %d fragments of %d clips\n\n  cluster\tfragments\tclips\tmost central\n", s.Fragments, s.Clips)
	for i, c := range s.Clusters {
		central := fmt.Sprintf("%s at %.2f s", c.Examples[0].Path, c.Examples[0].Start)
		var shares []string
		for _, class := range s.Classes {
			if n := c.Labels[class]; n > 0 && len(s.Classes) > 1 {
				shares = append(shares, fmt.Sprint(n, " ", class))
			}
		}
		if shares != nil {
			central += "; in all " + strings.Join(shares, ", ")
		}
		fmt.Fprintf(table, "  %d\t%d\t%d\t%s\n", i+1, c.Fragments, c.Clips, printable(central))
	}
	fmt.Fprintf(table, "\nFilmstrips: %s\n", printable(files.Join(folder, pipelines.OverviewName)))
	return table.Flush()
}
