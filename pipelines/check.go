package pipelines

import (
	"context"
	"errors"
	"slices"

	"example.com/kinema/features/audit"
	"example.com/kinema/features/dataset"
	"example.com/kinema/model"
)

// Checked is what [Check] found.
type Checked struct {
	Input model.Input `json:"input"`
	*audit.Report
}

// Check looks over data, and lists every problem that it finds. Test is as in [Training], but for clips
// and images only. It runs no Beam job. The error is for data that cannot be read at all.
func Check(ctx context.Context, data Data, test string, e Execution) (c *Checked, err error) {
	err = e.drive(ctx, func(d *driver) error {
		s, err := readLeniently(ctx, data.Location, data.Options)
		if err == nil && test != "" {
			err = s.addTest(ctx, test, data.Shared())
		}
		if err != nil {
			return err
		}
		c = &Checked{s.input, audit.Count(s.Set)}
		if n := len(c.Classes); n > model.MaxClasses {
			c.Add(audit.Classes, "there are %d classes, and the limit is %d", n, model.MaxClasses)
		}
		if note := c.Lonely(); note != "" {
			c.Notes = append(c.Notes, note)
		}
		if s.input == model.Rows {
			return nil
		}
		if _, err := d.loadBoxes(data.Boxes, s.Rows); err != nil {
			c.Add(audit.Labels, "%v", err)
		}
		var rows []dataset.Row
		for _, row := range s.Rows {
			if err := s.input.Accepts(row.Path); err != nil {
				c.Add(audit.Unreadable, "%s: %v", row.Place(), err)
			} else {
				rows = append(rows, row)
			}
		}
		d.Monitor.Begin("check", "files", c.Files)
		if err := c.Open(ctx, rows, audit.Options{Cache: d.stage.Cache, Done: d.Monitor.Advance}); err != nil {
			return err
		}
		d.Monitor.End("done")
		return nil
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// readLeniently keeps the faults of labelled clips in the set. A feature table is refused whole.
func readLeniently(ctx context.Context, location string, o dataset.Options) (s *source, err error) {
	s = new(source)
	if isTable(location, o) {
		return s, s.loadTable(location, nil)
	}
	if s.Set, err = dataset.Read(location, o); err != nil {
		return nil, err
	}
	s.input = inputOf(s.Rows)
	return s, s.Resolve(ctx, o)
}

// addTest puts other data in place of the test rows.
func (s *source) addTest(ctx context.Context, location string, o dataset.Options) error {
	other, err := readLeniently(ctx, location, o)
	if err != nil {
		return err
	}
	if s.input == model.Rows || other.input == model.Rows {
		return errors.New("check takes one feature table at a time")
	}
	train, _ := s.Split()
	test := asTest(other.testRows())
	s.Rows, s.Notes = slices.Concat(train, test), append(s.Notes, other.Notes...)
	s.Faults = slices.Concat(s.Faults, other.Faults, dataset.Leaks(train, test))
	return nil
}
