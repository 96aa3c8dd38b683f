package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/recording"
	"example.com/kinema/internal/files"
	"example.com/kinema/model"
	"example.com/kinema/model/footage"
)

// segmentOutputs are the files that predict writes beside its rows.
type segmentOutputs struct {
	Overlay string `arg:"file" help:"video file to write, with the label, the figure and its parts drawn in"`
	Clips   string `arg:"folder" help:"folder in which to save each segment but the background as a clip"`
	Summary string `arg:"file" help:"CSV file to write, with each class's count, total time and first onset"`
	Scores  string `arg:"file" help:"CSV file to write, with every class's score at each moment"`
}

// checkNames refuses a table's name that promises a workbook, which a spreadsheet would then fail to open.
func (o segmentOutputs) checkNames() error {
	for _, location := range []string{o.Summary, o.Scores} {
		if slices.Contains([]string{".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers"}, strings.ToLower(path.Ext(location))) {
			return fmt.Errorf("%s: --summary and --scores write CSV, which any spreadsheet opens; end the name in .csv", location)
		}
	}
	return nil
}

// open refuses to replace a file, and calls work with the tables that are wanted. They appear once it has succeeded.
func (o segmentOutputs) open(ctx context.Context, outcomes []string, work func(summary, scores *csv.Writer) error) error {
	var named []string
	for _, location := range []string{o.Overlay, o.Summary, o.Scores} {
		if location == "" {
			continue
		}
		whole, _ := files.Abs(location) // Stat reports a location that is not valid
		if taken, err := files.Exists(ctx, location); err != nil {
			return err
		} else if taken {
			return fmt.Errorf("%s already exists; choose another name, or remove it", location)
		} else if slices.Contains(named, whole) {
			return fmt.Errorf("%s is named for two outputs", location)
		}
		named = append(named, whole)
	}
	if o.Clips != "" {
		if err := files.MakeFolder(ctx, o.Clips); err != nil {
			return err
		}
	}
	columns := []string{"path", "frame", "start", "end", "label"}
	for _, outcome := range outcomes {
		columns = append(columns, "score_"+outcome)
	}
	return writeTable(ctx, o.Summary, []string{"path", "label", "count", "seconds", "first_onset", "error"}, func(summary *csv.Writer) error {
		return writeTable(ctx, o.Scores, columns, func(scores *csv.Writer) error { return work(summary, scores) })
	})
}

// writeTable has fill write a CSV file's rows. With no location, fill gets nil.
func writeTable(ctx context.Context, location string, header []string, fill func(*csv.Writer) error) error {
	if location == "" {
		return fill(nil)
	}
	var failure error // of fill, and so not to be told as this file's
	err := files.Write(ctx, location, func(w io.Writer) error {
		table := csv.NewWriter(w)
		_ = table.Write(header) // the table keeps its first error
		failure = fill(table)
		table.Flush()
		return cmp.Or(failure, table.Error())
	})
	return cmp.Or(failure, err)
}

// scored passes moments on, and writes a row for each.
func scored(moments iter.Seq2[model.Moment, error], path string, table *csv.Writer) iter.Seq2[model.Moment, error] {
	return func(yield func(model.Moment, error) bool) {
		for m, err := range moments {
			if err == nil {
				row := []string{asText(path), strconv.Itoa(m.Index), seconds(m.Start), seconds(m.End), asText(m.Label)}
				for _, score := range m.Scores {
					row = append(row, share(score))
				}
				err = table.Write(row)
			}
			if !yield(m, err) || err != nil {
				return
			}
		}
	}
}

// totals sum up one recording's segments, by label.
type totals map[string]total

type total struct {
	count   int
	seconds float64
	onset   string
}

func (t totals) add(s model.Segment) {
	old := t[s.Label]
	t[s.Label] = total{old.count + 1, old.seconds + s.End - s.Start, cmp.Or(old.onset, seconds(s.Start))}
}

// rows has one for each label, found or not. Those of a file that could not be read at all have no figures.
func (t totals) rows(path string, labels []string, fault string) (rows [][]string) {
	if len(t) == 0 {
		return [][]string{{asText(path), "", "", "", "", asText(fault)}}
	}
	if !slices.Contains(labels, model.Unsure) {
		labels = append(slices.Clip(labels), model.Unsure)
	}
	for _, label := range labels {
		rows = append(rows, []string{asText(path), asText(label), strconv.Itoa(t[label].count), seconds(t[label].seconds), t[label].onset, asText(fault)})
	}
	return rows
}

// cut saves a segment as a clip, if clips are wanted, under a name that no file has.
func (o segmentOutputs) cut(ctx context.Context, f recording.File, s model.Segment) error {
	if o.Clips == "" || s.Label == dataset.Background {
		return nil
	}
	source := files.Base(f.Path)
	name := fmt.Sprintf("%s_%09.3f_%s", safeName(strings.TrimSuffix(source, path.Ext(source))), s.Start, safeName(s.Label))
	for n, suffix := 2, ""; ; n, suffix = n+1, fmt.Sprint("_", n) {
		location := files.Join(o.Clips, name+suffix+".mp4")
		if taken, err := files.Exists(ctx, location); err != nil {
			return err
		} else if !taken {
			return footage.Cut(ctx, location, f, s.Start, s.End)
		}
	}
}

var unsafeInName = regexp.MustCompile(`[^\pL\pM\pN_]+`)

// safeName returns a text as part of a file name that any system and any shell takes as it is.
func safeName(text string) string {
	const longest = 100 // bytes: two of these and a time fit in the usual 255
	text = strings.Trim(unsafeInName.ReplaceAllString(text, "-"), "-")
	return strings.ToValidUTF8(text[:min(len(text), longest)], "")
}
