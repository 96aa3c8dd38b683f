package pipelines

import (
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/dataset"
	"example.com/kinema/transforms/extract"
)

// Data names labelled clips.
type Data struct {
	// Location is a folder of class folders or a CSV manifest.
	Location string
	// Options say how rows are grouped.
	dataset.Options
	// Boxes is a CSV file of figure boxes. The tracker finds the figure in clips that it leaves out.
	Boxes string
}

func (d *driver) load(location string, o dataset.Options) (*dataset.Set, error) {
	set, err := dataset.Load(location, o)
	if err != nil {
		return nil, err
	}
	for _, note := range set.Notes {
		d.Monitor.Warn(note)
	}
	return set, nil
}

// testRows returns a set's test rows or, if it marks none, all its rows.
func testRows(set *dataset.Set) []dataset.Row {
	if _, test := set.Split(); len(test) > 0 {
		return test
	}
	return set.Rows
}

// A clip is a row with its features, or with the fault that it has none for.
type clip struct {
	dataset.Row
	features extract.Features
}

// Skipped is a row that could not be used.
type Skipped struct {
	Path  string `json:"path"`
	Range string `json:"range,omitempty"`
	Label string `json:"label"`
	Cause string `json:"cause"`
}

func (c clip) skipped(cause string) Skipped { return Skipped{c.Name, c.Range.String(), c.Label, cause} }

func (s Skipped) String() string {
	if s.Range != "" {
		return fmt.Sprintf("%s (%s): %s", s.Path, s.Range, s.Cause)
	}
	return s.Path + ": " + s.Cause
}

// extract returns the rows' clips in order.
func (d *driver) extract(ctx context.Context, rows []dataset.Row, boxesLocation string) ([]clip, error) {
	files := filesOf(rows)
	if boxesLocation != "" {
		if err := d.attachBoxes(files, boxesLocation); err != nil {
			return nil, err
		}
	}
	d.Monitor.Begin("extract", "files", len(files))
	features, err := run[extract.Features](ctx, d, files, func(s beam.Scope, in beam.PCollection) beam.PCollection {
		return extract.Motion(s, d.stage, in)
	})
	if err != nil {
		return nil, err
	}
	clips := make([]clip, len(rows))
	var cached, bad int
	for _, f := range features {
		clips[f.ID] = clip{rows[f.ID], f}
		if f.Cached {
			cached++
		} else if f.Fault != "" {
			bad++
		}
	}
	d.Monitor.End(fmt.Sprintf("%d clips extracted, %d from the cache, %d unusable", len(rows)-cached-bad, cached, bad))
	return clips, nil
}

// filesOf gathers the rows by file. A clip's ID is its row's index.
func filesOf(rows []dataset.Row) []extract.File {
	var files []extract.File
	index := map[string]int{}
	for id, row := range rows {
		i, known := index[row.Path]
		if !known {
			i, index[row.Path] = len(files), len(files)
			files = append(files, extract.File{Path: row.Path})
		}
		files[i].Clips = append(files[i].Clips, extract.Clip{ID: id, Range: row.Range})
	}
	return files
}

func (d *driver) attachBoxes(files []extract.File, location string) error {
	boxes, err := dataset.LoadBoxes(location)
	if err != nil {
		return err
	}
	without := 0
	for i, f := range files {
		if files[i].Boxes = boxes[f.Path]; len(files[i].Boxes) == 0 {
			without++
		}
	}
	if without == len(files) {
		return fmt.Errorf("%s: none of its paths is a clip of the data; they are relative to the boxes file", location)
	}
	if without > 0 {
		d.Monitor.Warn(fmt.Sprintf("%s has no boxes for %d of %d files; the tracker finds the figure in those", location, without, len(files)))
	}
	return nil
}
