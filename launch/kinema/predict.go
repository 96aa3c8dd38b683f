package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/recording"
	"example.com/kinema/features/table"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/model"
)

func init() { register((*app).predict) }

// predicting holds the flags of predict.
type predicting struct {
	Format string     `help:"csv, jsonl or vtt (subtitles) (default csv)"`
	Crop   model.Crop `arg:"WxH+X+Y" help:"part of the picture to look at (default: the one that the model was trained with)"`
	boxing
	segmenting
	segmentOutputs
}

func (a *app) predict() *cobra.Command {
	p := predicting{Format: "csv"}
	command := &cobra.Command{
		Use:   "predict RUN INPUT...",
		Short: "Label clips, images or the rows of tables, or cut recordings into labelled segments",
		Long: "Label each INPUT: a clip, a folder of frames, an image, a folder of those, or a table, as the model was trained.\n" +
			"An input that cannot be read keeps its row, with an empty label, and the exit code is 1.\n" +
			"--overlay, --clips, --summary, --scores and --format vtt each imply --segments. No file is ever replaced.",
		Example: "  kinema predict run clip.mp4\n  kinema predict run new-clips/ > labels.csv\n" +
			"  kinema predict run monday.mp4 --segments --summary totals.csv > timeline.csv\n" +
			"  kinema predict run monday.mp4 --overlay labelled.mp4",
		Args: func(command *cobra.Command, args []string) error {
			return takes("RUN", "INPUT")(command, args[:min(len(args), 2)])
		},
		PreRunE: func(*cobra.Command, []string) error {
			if formats[p.Format] == nil {
				return fmt.Errorf("format %q is not csv, jsonl or vtt", p.Format)
			}
			p.Segments = p.Segments || p.Format == "vtt" || p.segmentOutputs != segmentOutputs{}
			return cmp.Or(p.checkNames(), p.check(a.monitor))
		},
		RunE: a.work(func(ctx context.Context, args []string) error { return a.runPrediction(ctx, args[0], args[1:], p) }),
	}
	declare(command.Flags(), &p)
	return command
}

func (a *app) runPrediction(ctx context.Context, run string, args []string, p predicting) (err error) {
	m, err := model.Load(run)
	if err != nil {
		return err
	}
	out := a.out
	if m.Input() == model.Rows { // a table's rows come all at once, and a write for each would cost more than its label
		buffer := bufio.NewWriter(out)
		defer func() { err = cmp.Or(buffer.Flush(), err) }()
		out = struct{ io.Writer }{buffer} // package csv would flush a *bufio.Writer
	}
	write, total, failed := formats[p.Format](out, p.Segments), 0, 0
	emit := func(row answer) error {
		if total++; row.Error != "" {
			failed++
			a.monitor.Warn(row.Path + ": " + row.Error)
		}
		return write(row)
	}
	switch {
	case p.Segments:
		total, err = a.predictSegments(ctx, m, args, p, emit)
	case m.Input() == model.Rows && p.Crop != model.Crop{}:
		err = errors.New("--crop is for clips and images, and the model is of a table")
	case m.Input() == model.Rows:
		err = a.predictTables(ctx, m, args, emit)
	default:
		err = a.predictFiles(ctx, m, args, p, emit)
	}
	if isClosedOutput(err) && cmp.Or(p.Overlay, p.Summary, p.Scores) != "" {
		a.monitor.Warn("standard output was closed, so unfinished files were not kept; send the rows to a file")
	}
	if err == nil && failed > 0 {
		return fmt.Errorf("%d of %d inputs could not be labelled", failed, total)
	}
	return err
}

func labelled(path string, m *model.Model, p model.Prediction) answer {
	return answer{Path: path, Label: m.Classes[p.Class], Score: p.Scores[p.Class]}
}

// inputs returns the files that the arguments name, and how each is to be read.
func (a *app) inputs(m *model.Model, args []string, p predicting) ([]recording.File, error) {
	paths, err := dataset.Inputs(args, m.Input() == model.Images)
	if err != nil {
		return nil, err
	}
	boxesOf, err := a.loadBoxes(p.Boxes)
	if err != nil {
		return nil, err
	}
	inputs := make([]recording.File, len(paths))
	for i, path := range paths {
		inputs[i] = m.Cropped(recording.File{Path: path, Boxes: boxesOf(path), Crop: p.Crop.Rectangle()})
	}
	return recording.Together(inputs), nil
}

func (a *app) predictFiles(ctx context.Context, m *model.Model, args []string, flags predicting, emit func(answer) error) error {
	inputs, err := a.inputs(m, args, flags)
	if err != nil {
		return err
	}
	return parallel.InOrder(ctx, inputs, func(f recording.File) (answer, error) {
		p, err := m.PredictFile(ctx, f)
		if bad, ok := errors.AsType[*video.Error](err); ok {
			return answer{Path: f.Path, Error: bad.Err.Error()}, nil
		} else if err != nil {
			return answer{}, err
		}
		return labelled(f.Path, m, p), nil
	}, emit)
}

func (a *app) predictTables(ctx context.Context, m *model.Model, tables []string, emit func(answer) error) error {
	for _, file := range tables {
		answers, err := a.predictTable(ctx, m, file)
		if err != nil {
			return err
		}
		for _, row := range answers {
			if err := emit(row); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *app) predictTable(ctx context.Context, m *model.Model, file string) ([]answer, error) {
	t, fault := table.LoadLike(file, *m.Vectors.Columns)
	if errors.Is(fault, files.ErrStorage) || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), fault)
	}
	if fault != nil {
		return []answer{{Path: file, Error: strings.TrimPrefix(fault.Error(), file+": ")}}, nil
	}
	for _, note := range t.Notes {
		a.monitor.Warn(note)
	}
	predictions, err := m.Vectors.Classify(ctx, t.X.RowViews())
	answers := make([]answer, len(predictions))
	for i, p := range predictions {
		if name := file + ":" + strconv.Itoa(t.Lines[i]); p.Scores != nil {
			answers[i] = labelled(name, m, p)
		} else {
			answers[i] = answer{Path: name, Error: m.Vectors.CheckRow(t.X.Row(i)).Error()}
		}
	}
	return answers, err
}

// boxing is the flag of the commands that take boxes without labels.
type boxing struct {
	Boxes string `arg:"file" help:"CSV file of figure boxes, in place of the tracker"`
}

// loadBoxes returns the look-up of a clip's boxes in a file, which may be none.
func (a *app) loadBoxes(file string) (func(clip string) map[int]plane.Rect, error) {
	if file == "" {
		return func(string) map[int]plane.Rect { return nil }, nil
	}
	boxes, err := dataset.LoadBoxes(file)
	return func(clip string) map[int]plane.Rect {
		path, _ := files.Abs(clip)
		if len(boxes[path]) == 0 {
			a.monitor.Warn(fmt.Sprintf("%s has no boxes for %s; the tracker finds the figure there", file, clip))
		}
		return boxes[path]
	}, err
}
