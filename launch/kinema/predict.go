package main

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/model"
)

func (a *app) predict() *cobra.Command {
	var format, boxes string
	command := &cobra.Command{
		Use:   "predict RUN INPUT...",
		Short: "Name the action in clips",
		Long: "Name the action in each INPUT: a clip, a folder of frames, or a folder of clips.\n" +
			"An input that cannot be read keeps its row, with an empty label, and the exit code is 1.",
		Example: "  kinema predict run clip.mp4\n  kinema predict run new-clips/ > labels.csv",
		Args: func(command *cobra.Command, args []string) error {
			return takes("RUN", "INPUT")(command, args[:min(len(args), 2)])
		},
		PreRunE: func(*cobra.Command, []string) error {
			if formats[format] == nil {
				return fmt.Errorf("format %q is not csv or jsonl", format)
			}
			return nil
		},
		RunE: a.work(func(ctx context.Context, args []string) error {
			return a.runPrediction(ctx, args[0], args[1:], boxes, format)
		}),
	}
	command.Flags().StringVar(&format, "format", "csv", "csv or jsonl")
	boxesFlag(command.Flags(), &boxes)
	return command
}

// An answer is one row of output.
type answer struct {
	Path  string  `json:"path"`
	Label string  `json:"label"`
	Score float32 `json:"score"`
	Error string  `json:"error,omitempty"`
}

func (a *app) runPrediction(ctx context.Context, run string, args []string, boxesFile, format string) error {
	m, err := model.Load(run)
	if err != nil {
		return err
	}
	inputs, err := dataset.Inputs(args, false)
	if err != nil {
		return err
	}
	boxesOf, err := a.loadBoxes(boxesFile)
	if err != nil {
		return err
	}
	write, failed := formats[format](a.out), 0
	err = parallel.InOrder(ctx, inputs, func(path string) (answer, error) {
		p, err := m.Predict(ctx, path, boxesOf(path))
		if bad, ok := errors.AsType[*video.Error](err); ok {
			return answer{Path: path, Error: bad.Err.Error()}, nil
		} else if err != nil {
			return answer{}, err
		}
		return answer{Path: path, Label: m.Classes[p.Class], Score: p.Scores[p.Class]}, nil
	}, func(row answer) error {
		if row.Error != "" {
			failed++
			a.monitor.Warn(row.Path + ": " + row.Error)
		}
		return write(row)
	})
	if err == nil && failed > 0 {
		return fmt.Errorf("%d of %d inputs could not be labelled", failed, len(inputs))
	}
	return err
}

// loadBoxes returns the look-up of a clip's boxes in a file, which may be none.
func (a *app) loadBoxes(file string) (func(clip string) map[int]plane.Rect, error) {
	if file == "" {
		return func(string) map[int]plane.Rect { return nil }, nil
	}
	boxes, err := dataset.LoadBoxes(file)
	return func(clip string) map[int]plane.Rect {
		path, _ := filepath.Abs(clip)
		if len(boxes[path]) == 0 {
			a.monitor.Warn(fmt.Sprintf("%s has no boxes for %s; the tracker finds the figure there", file, clip))
		}
		return boxes[path]
	}, err
}

// formats gives, for each output format, the function that writes one answer.
var formats = map[string]func(io.Writer) func(answer) error{
	"jsonl": func(w io.Writer) func(answer) error {
		return func(row answer) error { return json.NewEncoder(w).Encode(row) }
	},
	"csv": func(w io.Writer) func(answer) error {
		pending := [][]string{{"path", "label", "score"}}
		return func(row answer) error {
			score := ""
			if row.Error == "" {
				score = fmt.Sprintf("%.4f", row.Score)
			}
			rows := append(pending, []string{asText(row.Path), asText(row.Label), score})
			pending = nil
			return csv.NewWriter(w).WriteAll(rows)
		}
	},
}

// asText keeps a spreadsheet from running a cell as a formula. A number, such as the label -1, is safe as it is.
func asText(cell string) string {
	if _, err := strconv.ParseFloat(cell, 64); err != nil && strings.IndexAny(cell, "=+-@\t\r") == 0 {
		return "'" + cell
	}
	return cell
}
