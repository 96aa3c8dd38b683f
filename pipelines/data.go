package pipelines

import (
	"context"
	"fmt"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/table"
	"example.com/kinema/features/video"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/kernels"
)

// Data names labelled clips, images or vectors.
type Data struct {
	// Location is a feature table, or anything that [dataset.Load] reads.
	Location string
	// Options say how the labels of clips and images are read.
	dataset.Options
	// Boxes are for the part family. The tracker finds the figure in clips that they leave out.
	Boxes string `arg:"file" help:"CSV file of figure boxes, in place of the tracker"`
}

// byRow is the grouping of a table that names no groups.
const byRow = "row"

// A source is loaded data.
type source struct {
	*dataset.Set
	input model.Input
	// For a table, vectors holds each row's values by its name.
	table   *table.Table
	vectors map[string][]float32
}

// load reads data. If it is a table and like is not nil, it is brought to those columns.
func (d *driver) load(location string, o dataset.Options, like *table.Columns) (s *source, err error) {
	s = new(source)
	if isTable(location, o) {
		err = s.loadTable(location, like)
	} else if s.Set, err = dataset.Load(location, o); err == nil {
		s.input = inputOf(s.Rows)
	}
	if err != nil {
		return nil, err
	}
	for _, note := range s.Notes {
		d.Monitor.Warn(note)
	}
	return s, nil
}

func isTable(location string, o dataset.Options) bool {
	return table.Is(location) && !dataset.Is(location, o)
}

// inputOf returns what most rows are.
func inputOf(rows []dataset.Row) model.Input {
	if images := count(rows, func(r dataset.Row) bool { return video.IsImage(r.Path) }); 2*images > len(rows) {
		return model.Images
	}
	return model.Clips
}

func (s *source) loadTable(location string, like *table.Columns) (err error) {
	if like == nil {
		s.table, err = table.Load(location)
	} else {
		s.table, err = table.LoadLike(location, *like)
	}
	if err != nil {
		return err
	}
	if s.table.Labels == nil {
		return fmt.Errorf("%s: it has no labels", location)
	}
	s.Set = &dataset.Set{Source: location, Grouping: byRow, Notes: s.table.Notes}
	if s.table.Groups != nil {
		s.Grouping = "the group column"
	}
	if s.Rows, err = s.table.Rows(); err != nil {
		return err
	}
	s.input, s.vectors = model.Rows, make(map[string][]float32, len(s.Rows))
	for i, row := range s.Rows {
		s.vectors[row.Name] = s.table.X.Row(i)
	}
	return nil
}

func (s *source) vectorsOf(rows []dataset.Row) [][]float32 {
	vectors := make([][]float32, len(rows))
	for i, row := range rows {
		vectors[i] = s.vectors[row.Name]
	}
	return vectors
}

// testRows returns the test rows or, if none is marked, all rows.
func (s *source) testRows() []dataset.Row {
	if _, test := s.Split(); len(test) > 0 {
		return test
	}
	return s.Rows
}

// A scoring is rows with features for the predict transform. An element of features covers rows from its ID on.
type scoring struct {
	rows     []dataset.Row
	features []extract.Features
}

func scoringOf(clips []clip) scoring {
	s := scoring{rows: rowsOf(clips)}
	for i, c := range clips {
		c.ID = i
		s.features = append(s.features, c.Features)
	}
	return s
}

// stageRows puts some of a table's rows in the cache, to be scored.
func (d *driver) stageRows(ctx context.Context, from *source, rows []dataset.Row) (scoring, error) {
	parts, err := kernels.PutRows(ctx, d.stage.Cache, from.vectorsOf(rows), nil)
	s, first := scoring{rows: rows}, 0
	for _, p := range parts {
		s.features, first = append(s.features, extract.Features{ID: first, Key: p.Key}), first+p.Count
	}
	return s, err
}

// loadBoxes reads a boxes file, if there is one, and checks that it belongs to the rows.
func (d *driver) loadBoxes(location string, rows []dataset.Row) (dataset.Boxes, error) {
	if location == "" {
		return dataset.Boxes{}, nil
	}
	boxes, err := dataset.LoadBoxes(location)
	if err != nil {
		return nil, err
	}
	without := count(rows, func(r dataset.Row) bool { return len(boxes[r.Path]) == 0 })
	if without == len(rows) {
		return nil, fmt.Errorf("%s: none of its paths is a clip of the data; they are relative to the boxes file", location)
	}
	if without > 0 {
		d.Monitor.Warn(fmt.Sprintf("%s has no boxes for %d of %d clips; the tracker finds the figure in those", location, without, len(rows)))
	}
	return boxes, nil
}

// Skipped is a row that could not be used.
type Skipped struct {
	Path  string `json:"path"`
	Range string `json:"range,omitempty"`
	Label string `json:"label"`
	Cause string `json:"cause"`
}

func skipped(r dataset.Row, cause string) Skipped {
	return Skipped{r.Name, r.Range.String(), r.Label, cause}
}

func (s Skipped) String() string {
	if s.Range != "" {
		return fmt.Sprintf("%s (%s): %s", s.Path, s.Range, s.Cause)
	}
	return s.Path + ": " + s.Cause
}

// warn shows the first few of a list, and what became of them.
func (d *driver) warn(list []Skipped, fate string) {
	const most = 20
	for _, s := range list[:min(len(list), most)] {
		d.Monitor.Warn(s.String() + "; " + fate)
	}
	if len(list) > most {
		d.Monitor.Warn(fmt.Sprintf("%d more were %s; the JSON figures list them all", len(list)-most, fate))
	}
}
