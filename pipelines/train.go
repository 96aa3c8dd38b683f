package pipelines

import (
	"context"
	"fmt"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/model"
)

// Training is a request to train a model.
type Training struct {
	Data Data
	// Test is the location of clips to score, in place of the data's own test rows.
	Test     string
	Settings model.Settings
	// Out is the run's folder. A model that is there is replaced only if Force is set.
	Out   string
	Force bool
}

// Metrics is what a run's metrics.json holds.
type Metrics struct {
	// Scores is nil if there were no test rows and too few groups to hold any out.
	*Scores
	// Estimate says that there were no test rows. The scores are then those of a
	// second model, trained without some groups and scored on them.
	Estimate bool `json:"estimate"`

	Settings      model.Settings `json:"settings"`
	Grouping      string         `json:"grouping"`
	TrainingClips int            `json:"training_clips"`
	// Skipped lists the training rows that could not be used.
	Skipped []Skipped `json:"skipped"`
	Solver  []Solved  `json:"solver"`
}

// Train fits a model to the training rows, scores it on the test rows, and writes both to the run's folder.
func Train(ctx context.Context, t Training, e Execution) (metrics *Metrics, err error) {
	if err := t.Settings.Check(); err != nil {
		return nil, err
	}
	out := runFolder{t.Out, t.Force}
	if err := out.check(); err != nil {
		return nil, err
	}
	err = e.drive(ctx, func(d *driver) error {
		var m *model.Model
		if m, metrics, err = d.train(ctx, t); err != nil {
			return err
		}
		return out.write(m, metrics)
	})
	return metrics, err
}

func (d *driver) train(ctx context.Context, t Training) (*model.Model, *Metrics, error) {
	set, trainRows, testRows, err := d.rows(t)
	if err != nil {
		return nil, nil, err
	}
	clips, err := d.extract(ctx, slices.Concat(trainRows, testRows), t.Data.Boxes)
	if err != nil {
		return nil, nil, err
	}
	metrics := &Metrics{Grouping: set.Grouping, Skipped: []Skipped{}}
	var train []clip
	for _, c := range clips[:len(trainRows)] {
		if c.features.Fault == "" {
			train = append(train, c)
			continue
		}
		skipped := c.skipped(c.features.Fault)
		metrics.Skipped = append(metrics.Skipped, skipped)
		d.Monitor.Warn(skipped.String() + "; left out of training")
	}
	classes, err := classesOf(set.Source, rowsOf(train), "usable training clips")
	if err != nil {
		return nil, nil, err
	}
	for _, class := range dataset.Classes(trainRows) {
		if !slices.Contains(classes, class) {
			d.Monitor.Warn(fmt.Sprintf("no training clip of %q is usable, so the model will not know that class", class))
		}
	}
	settings, notes := t.Settings.Complete(classes)
	for _, note := range notes {
		d.Monitor.Note(note)
	}
	metrics.Settings, metrics.TrainingClips = settings, len(train)

	sets, test, which := [][]clip{train}, clips[len(trainRows):], "test rows"
	if len(test) == 0 {
		var rest []clip
		if rest, test = holdOut(train, settings.Seed); len(test) > 0 {
			sets, which, metrics.Estimate = append(sets, rest), "held-out groups", true
		}
	}
	models, reports, err := d.fit(ctx, classes, settings, sets)
	if err != nil {
		return nil, nil, err
	}
	if metrics.Solver = reports; len(test) > 0 {
		metrics.Scores, err = d.score(ctx, models[len(models)-1], test, which)
	}
	return models[0], metrics, err
}

// rows reads the data and refuses, before any work, what cannot be trained on or would inflate a score.
func (d *driver) rows(t Training) (set *dataset.Set, train, test []dataset.Row, err error) {
	if set, err = d.load(t.Data.Location, t.Data.Options); err != nil {
		return nil, nil, nil, err
	}
	train, test = set.Split()
	if t.Test != "" {
		other, err := d.load(t.Test, t.Data.Options)
		if err != nil {
			return nil, nil, nil, err
		}
		if len(test) > 0 {
			d.Monitor.Note(fmt.Sprintf("%s replaces the %d test rows of %s", t.Test, len(test), set.Source))
		}
		test = testRows(other)
		if err := dataset.CheckDisjoint(train, test); err != nil {
			return nil, nil, nil, fmt.Errorf("%s: %w", t.Test, err)
		}
	}
	classes, err := classesOf(set.Source, train, "training rows")
	if err != nil {
		return nil, nil, nil, err
	}
	d.Monitor.Note(fmt.Sprintf("%d training and %d test clips, %d classes, grouped by %s", len(train), len(test), len(classes), set.Grouping))
	return set, train, test, nil
}

// classesOf returns the rows' classes, if a model can have that many. what names the rows in a message.
func classesOf(source string, rows []dataset.Row, what string) ([]string, error) {
	switch classes := dataset.Classes(rows); {
	case len(classes) == 0:
		return nil, fmt.Errorf("%s: there are no %s", source, what)
	case len(classes) == 1:
		return nil, fmt.Errorf("%s: all %s have the label %q, and training needs at least two classes", source, what, classes[0])
	case len(classes) > model.MaxClasses:
		return nil, fmt.Errorf("%s: the %s have %d classes, and the limit is %d", source, what, len(classes), model.MaxClasses)
	default:
		return classes, nil
	}
}

func rowsOf(clips []clip) []dataset.Row {
	rows := make([]dataset.Row, len(clips))
	for i, c := range clips {
		rows[i] = c.Row
	}
	return rows
}

// holdOut sets some groups of clips aside, if any can be spared.
func holdOut(clips []clip, seed uint64) (rest, held []clip) {
	_, rows := dataset.HoldOut(rowsOf(clips), seed)
	groups := map[string]bool{}
	for _, row := range rows {
		groups[row.Group] = true
	}
	for _, c := range clips {
		if groups[c.Group] {
			held = append(held, c)
		} else {
			rest = append(rest, c)
		}
	}
	return rest, held
}
