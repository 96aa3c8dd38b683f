package pipelines

import (
	"context"

	"example.com/kinema/features/audit"
	"example.com/kinema/features/dataset"
	"example.com/kinema/model"
)

// Checked is what [Check] found.
type Checked struct {
	Input model.Input `json:"input"`
	*audit.Report
}

// Check looks over data, and lists every problem that it finds. It runs no Beam job. The error is
// for data that cannot be read at all.
func Check(ctx context.Context, data Data, e Execution) (c *Checked, err error) {
	err = e.drive(ctx, func(d *driver) error {
		s, err := readLeniently(ctx, data)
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
func readLeniently(ctx context.Context, data Data) (s *source, err error) {
	s = new(source)
	if isTable(data.Location, data.Options) {
		return s, s.loadTable(data.Location, nil)
	}
	if s.Set, err = dataset.Read(data.Location, data.Options); err != nil {
		return nil, err
	}
	s.input = inputOf(s.Rows)
	return s, s.Resolve(ctx, data.Options)
}
