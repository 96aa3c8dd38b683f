package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/kinema/features/audit"
	"example.com/kinema/features/dataset"
	"example.com/kinema/features/table"
	"example.com/kinema/model"
)

// read loads the data.
func (t *trainer) read(request Training) (err error) {
	if t.data, err = t.load(request.Data.Location, request.Data.Options, nil); err != nil {
		return err
	}
	if t.data.input == model.Rows && (request.Data.Boxes != "" || request.Data.Options != dataset.Options{} || t.settings.Mirror != nil || t.settings.Crop != model.Crop{}) {
		return fmt.Errorf("%s is a feature table, which takes no boxes, crop, mirroring, group pattern or other settings of clips; give its groups in a column", t.data.Source)
	}
	return nil
}

// divide settles which rows are for fitting and which for testing. It refuses, before
// any real work, what cannot be trained on or would inflate a score.
func (t *trainer) divide(ctx context.Context, request Training) (err error) {
	var train []dataset.Row
	train, t.test = t.data.Split()
	if t.testData = t.data; request.Test != "" {
		if err := t.replaceTest(request, train); err != nil {
			return err
		}
	}
	classes, err := t.classes(train, "training rows")
	if err != nil {
		return err
	}
	t.metrics.Grouping = t.data.Grouping
	t.Monitor.Note(fmt.Sprintf("%d training and %d test %s, %d classes, grouped by %s", len(train), len(t.test), t.data.input, len(classes), t.data.Grouping))
	t.count(train)

	if t.data.input != model.Rows {
		if t.boxes, err = t.loadBoxes(request.Data.Boxes, slices.Concat(train, t.test)); err != nil {
			return err
		}
		if train, err = t.sift(ctx, train); err != nil {
			return err
		}
		if _, err := t.classes(train, "usable training rows"); err != nil {
			return err
		}
		t.settleMirror(classes)
	}
	t.fit = t.shuffled(train)
	return nil
}

// count is the part of [Check] that opens no file and that loading has not done.
func (t *trainer) count(train []dataset.Row) {
	found := audit.Count(&dataset.Set{Rows: slices.Concat(train, asTest(t.test)), Grouping: t.data.Grouping})
	for _, problem := range found.Problems {
		t.Monitor.Warn(problem.Text)
	}
	if note := found.Lonely(); note != "" {
		t.Monitor.Note(note)
	}
}

// asTest marks rows that are tested although their own data does not say so.
func asTest(rows []dataset.Row) []dataset.Row {
	rows = slices.Clone(rows)
	for i := range rows {
		rows[i].Test = true
	}
	return rows
}

// holdForEstimate sets some groups aside, if there are no test rows. A single recording has none to spare, and is cut into stretches.
func (t *trainer) holdForEstimate() {
	if len(t.test) > 0 {
		return
	}
	fit, held := dataset.HoldOut(t.fit, t.settings.Seed)
	if len(held) == 0 {
		if most, some := dataset.HoldOut(dataset.Stretches(t.fit), t.settings.Seed); len(some) > 0 {
			fit, held, t.data.Grouping, t.metrics.Grouping = most, some, dataset.ByStretch, dataset.ByStretch
			t.Monitor.Warn("there is only one recording, so the estimate is for other stretches of it; expect less on a new recording")
		}
	}
	t.fit, t.held = t.shuffled(fit), t.shuffled(held)
}

func (t *trainer) shuffled(rows []dataset.Row) []dataset.Row {
	shuffled := make([]dataset.Row, len(rows))
	for i, from := range dataset.Shuffle(rows, t.settings.Seed) {
		shuffled[i] = rows[from]
	}
	return shuffled
}

func (t *trainer) replaceTest(request Training, train []dataset.Row) (err error) {
	var columns *table.Columns
	if t.data.table != nil {
		columns = &t.data.table.Columns
	}
	if t.testData, err = t.load(request.Test, request.Data.Shared(), columns); err != nil {
		return err
	}
	if t.testData.input != t.data.input {
		return fmt.Errorf("%s holds %s, but %s holds %s", request.Test, t.testData.input, t.data.Source, t.data.input)
	}
	if len(t.test) > 0 {
		t.Monitor.Note(fmt.Sprintf("%s replaces the %d test rows of %s", request.Test, len(t.test), t.data.Source))
	}
	t.test = t.testData.testRows()
	if mine, theirs := t.data.table, t.testData.table; mine != nil {
		// Where columns take few values, different examples often agree in all of them, so only named groups prove a leak.
		if shared := mine.Shared(theirs); shared > 0 && theirs.Test == nil {
			t.Monitor.Warn(fmt.Sprintf("%d of the %d rows of %s have the same features as a row of %s; if they are copies, the score is too high",
				shared, len(t.test), request.Test, t.data.Source))
		}
		if mine.Groups == nil || theirs.Groups == nil {
			return nil
		}
	}
	if err := dataset.CheckDisjoint(train, t.test); err != nil {
		return fmt.Errorf("%s: %w", request.Test, err)
	}
	return nil
}

// sift leaves out the training rows that cannot be opened, are of the wrong kind, or are in a copy of a file that is
// tested or labelled otherwise. Training rows in files that are copies of each other join one group.
func (t *trainer) sift(ctx context.Context, train []dataset.Row) (kept []dataset.Row, err error) {
	rows := slices.Concat(train, asTest(t.test))
	wholes := slices.DeleteFunc(slices.Clone(rows), func(r dataset.Row) bool { return r.Range == dataset.Range{} })
	for i := range wholes {
		wholes[i].Range = dataset.Range{}
	}
	if err := t.identify(ctx, slices.Concat(rows, wholes)); err != nil {
		return nil, err
	}
	content := func(path string) string { return t.identity(dataset.Row{Path: path}).Key }
	copies := dataset.Copies(rows, content)
	var bad []Skipped
	for i, row := range train {
		fault := t.identity(row).Fault
		if err := t.data.input.Accepts(row.Path); err != nil && fault == "" {
			fault = err.Error()
		}
		if fault = cmp.Or(fault, copies[i]); fault != "" {
			bad = append(bad, skipped(row, fault))
		} else {
			kept = append(kept, row)
		}
	}
	t.leaveOut(bad)
	dataset.JoinCopies(kept, content)
	return kept, nil
}

func (t *trainer) settleMirror(classes []string) {
	if t.settings.Mirror != nil {
		return
	}
	a, b, found := model.MirrorPair(classes)
	if t.settings.Mirror = new(!found); found {
		t.choose("mirroring is off, because it would merge %q and %q", a, b)
	} else {
		t.choose("left and right count as the same; turn mirroring off if a class depends on direction")
	}
}
