package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/internal/files"
	"example.com/kinema/model"
	"example.com/kinema/model/registry"
	"example.com/kinema/transforms/extract"
)

// ErrNoFootage means that a run's training clips are not to be found. [Footage.Data] can say where they are.
var ErrNoFootage = errors.New("the training clips cannot be found")

// Footage names the clips whose fragments [Reconstruct] and [Summarize] draw on. One of Run and Data.Location is enough.
type Footage struct {
	// Run is a run's folder or a registry, which records its training clips.
	Run string
	// Data's training rows, if it has a location, stand in for those. Its boxes stand in for the run's.
	Data Data
}

// footage is loaded [Footage].
type footage struct {
	rows []dataset.Row
	// recorded is each row's identity at training. It is empty for rows that are not from a run's record.
	recorded []string
	boxes    string
	// mirror is whether a fragment and its mirror image are the same action.
	mirror bool
	// skipped grows as rows prove unusable.
	skipped []Skipped
}

func (d *driver) loadFootage(ctx context.Context, from Footage) (*footage, error) {
	f := &footage{boxes: from.Data.Boxes}
	if from.Run != "" || from.Data.Location == "" {
		m, err := model.Load(from.Run)
		if err != nil {
			return nil, err
		}
		if m.Input() != model.Clips {
			return nil, fmt.Errorf("%s was trained on %s, and only clips have fragments", from.Run, m.Input())
		}
		if f.mirror, d.crop = m.Settings.Mirrors(), m.Settings.Crop; from.Data.Location == "" {
			return f, f.readRecord(ctx, from.Run)
		}
	}
	data, err := d.load(from.Data.Location, from.Data.Options, nil)
	if err != nil {
		return nil, err
	}
	if data.input != model.Clips {
		return nil, fmt.Errorf("%s holds %s, and only clips have fragments", from.Data.Location, data.input)
	}
	if f.rows, _ = data.Split(); len(f.rows) == 0 {
		return nil, fmt.Errorf("%s has no training rows", from.Data.Location)
	}
	if from.Run == "" {
		_, _, sided := model.MirrorPair(dataset.Classes(f.rows))
		f.mirror = !sided
	}
	return f, nil
}

func (f *footage) readRecord(ctx context.Context, run string) error {
	folder := run
	if info, err := files.Stat(ctx, run); err != nil {
		return err
	} else if !info.Folder && files.Base(run) != model.FileName {
		return fmt.Errorf("%w: %s is a model without its run's folder", ErrNoFootage, run)
	} else if !info.Folder {
		folder = files.Dir(run)
	}
	location, err := registry.Locate(ctx, folder, recordName)
	if err != nil {
		return err
	}
	r, err := readJSON[record](ctx, location)
	if err := files.IgnoreAbsence(err); err != nil {
		return err
	}
	if len(r.Rows) == 0 {
		return fmt.Errorf("%w: %s has no %s that lists them", ErrNoFootage, folder, recordName)
	}
	f.boxes = cmp.Or(f.boxes, r.Boxes)
	for _, row := range r.Rows {
		f.rows, f.recorded = append(f.rows, row.Row), append(f.recorded, row.ID)
	}
	return nil
}

// present returns the footage's rows that are there and unchanged, in a seeded order of which any prefix is a fair sample.
func (d *driver) present(ctx context.Context, f *footage, seed uint64) ([]dataset.Row, error) {
	clips, err := d.extract(ctx, "", f.rows, nil, extract.Identify)
	if err != nil {
		return nil, err
	}
	var rows []dataset.Row
	var lost []Skipped
	order := dataset.Shuffle(f.rows, seed)
	for _, i := range order {
		switch c := clips[i]; {
		case c.Fault != "":
			lost = append(lost, skipped(c.Row, c.Fault))
		case f.recorded != nil && c.Key != f.recorded[i]:
			lost = append(lost, skipped(c.Row, "it has changed since training"))
		default:
			rows = append(rows, c.Row)
		}
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%w: all %d have moved or changed, such as %s (%s)", ErrNoFootage, len(lost), f.rows[order[0]].Path, lost[0].Cause)
	}
	d.leaveOut(f, lost)
	return rows, nil
}

// fragmentsOf extracts the frames of some of the footage's rows, and returns the clips that have them.
func (d *driver) fragmentsOf(ctx context.Context, f *footage, rows []dataset.Row, boxes dataset.Boxes) ([]clip, error) {
	clips, err := d.extract(ctx, "fragments", rows, boxes, extract.Fragments)
	var bad []Skipped
	clips = slices.DeleteFunc(clips, func(c clip) bool {
		if c.Fault != "" {
			bad = append(bad, skipped(c.Row, c.Fault))
		}
		return c.Fault != ""
	})
	d.leaveOut(f, bad)
	return clips, err
}

func (d *driver) leaveOut(f *footage, list []Skipped) {
	f.skipped = append(f.skipped, list...)
	d.warn(list, "left out")
}

// checkReplaceable returns an error if something is at a location and force is not set, or if it is the file of one of the rows.
func checkReplaceable(ctx context.Context, location string, force bool, rows []dataset.Row) error {
	if found, err := files.Exists(ctx, location); !found {
		return err
	}
	if slices.ContainsFunc(rows, func(r dataset.Row) bool { return files.Same(location, r.Path) }) {
		return fmt.Errorf("%s is an input, and would be overwritten", location)
	}
	if !force {
		return fmt.Errorf("%s %w", location, ErrOccupied)
	}
	return nil
}
