package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/internal/store"
	"example.com/kinema/model"
	"example.com/kinema/transforms/predict"
)

const (
	// refitChurn is the share of the rows that may change before the vocabulary and the choices made on them are stale.
	refitChurn = 0.5
	// Data has drifted if the current version's accuracy on at least driftRows new rows is lower
	// than on its hold-out by driftPoints, and by driftDeviations standard errors.
	driftRows       = 10
	driftPoints     = 0.1
	driftDeviations = 3
)

// Changes counts how the training rows differ from the current version's. A file with new content is removed and added.
type Changes struct {
	Added      int `json:"added"`
	Removed    int `json:"removed"`
	Relabelled int `json:"relabelled"`
}

func (c Changes) total() int { return c.Added + c.Removed + c.Relabelled }

// An inheritance is what training takes from an earlier version instead of working it out.
type inheritance struct {
	// model gives the family, the vocabulary or scaling, and what cross-validation chose.
	model *model.Model

	// The rest is set only if the classes are the same.
	solver solverState
	// past has, for each of the first rows of fit, its place among rows, which the earlier version was trained on.
	past []int
	rows []pastRow
}

// inherit scores the current version, and decides whether the new one builds on it.
func (r *retrainer) inherit(ctx context.Context, current *parent) (err error) {
	if current == nil {
		r.result.Changes, r.result.Refit = &Changes{Added: len(r.fit)}, "there was no version to build on"
		return nil
	}
	kept, past, added := r.match(current)
	if r.result.Refit = r.staleness(current); r.result.Refit != "" {
		added = nil // whether they have drifted no longer matters
	}
	answers, err := r.ask(ctx, current, slices.Concat(r.test, added))
	if err != nil {
		return err
	}
	if answers != nil {
		current.answers = answers[:len(r.test)]
		r.result.Refit = cmp.Or(r.result.Refit, drift(current, added, answers[len(r.test):]))
	}
	if r.result.Refit != "" {
		r.choose("training from nothing, because %s", r.result.Refit)
		return nil
	}
	c := r.result.Changes
	r.choose("building on version %d: %d rows added, %d removed, %d relabelled", current.Number, c.Added, c.Removed, c.Relabelled)
	unusable := func(row dataset.Row) bool { return !r.usable(row, current) }
	r.inherited = &inheritance{model: current.model}
	if slices.Equal(dataset.Classes(slices.DeleteFunc(slices.Clone(r.fit), unusable)), current.model.Classes) {
		r.fit = slices.Concat(kept, added) // in this order, the kernel's blocks serve again
		r.inherited = &inheritance{current.model, unseal(current.solver), past, current.Training}
	}
	return nil
}

// match divides the training rows into those that the current version had, in its order and with their places in it, and the others.
func (r *retrainer) match(current *parent) (kept []dataset.Row, past []int, added []dataset.Row) {
	waiting := map[string][]int{}
	for i, row := range r.fit {
		waiting[r.identity(row).Key] = append(waiting[r.identity(row).Key], i)
	}
	c, taken := new(Changes), make([]bool, len(r.fit))
	for place, old := range current.Training {
		same := waiting[old.ID]
		if len(same) == 0 {
			c.Removed++
			continue
		}
		at := slices.IndexFunc(same, func(i int) bool { return r.fit[i].Label == old.Label })
		if at < 0 {
			at = 0
			c.Relabelled++
		}
		kept, past, taken[same[at]] = append(kept, r.fit[same[at]]), append(past, place), true
		same[at] = same[0]
		waiting[old.ID] = same[1:]
	}
	for i, row := range r.fit {
		if !taken[i] {
			added = append(added, row)
		}
	}
	c.Added, r.result.Changes = count(added, func(row dataset.Row) bool { return r.usable(row, current) }), c
	return kept, past, added
}

func alike(a, b any) bool { return store.KeyOf("value", a) == store.KeyOf("value", b) }

// staleness returns the reason, if there is one, why nothing of the current version can be used.
func (r *retrainer) staleness(current *parent) string {
	m, churn := current.model, current.Churn+r.result.Changes.total()
	switch {
	case r.request.Refit:
		return "that was asked for"
	case !alike(current.Settings, r.settings) || m.Frames == nil && len(r.boxes) > 0:
		return "the settings have changed"
	case m.Frames != nil && m.Frames.View != model.NewFrames(m.Settings).View,
		m.Vectors != nil && m.Vectors.Encoding != nil && !hasUsualDescriptors(m):
		return "this release of Kinema extracts other features"
	case m.Input() == model.Rows && !alike(m.Vectors.Columns, r.data.table.Columns):
		return "the columns have changed"
	case float64(churn) >= refitChurn*float64(current.Fitted):
		return fmt.Sprintf("%d rows have changed since it was last done, on %d", churn, current.Fitted)
	}
	return ""
}

// ask returns the current version's answers for some rows. The features that it extracts serve the new model too, if that builds on it.
func (r *retrainer) ask(ctx context.Context, current *parent, rows []dataset.Row) (_ []predict.Answer, err error) {
	m, from := current.model, r.data
	if m.Input() == model.Rows && !alike(m.Vectors.Columns, from.table.Columns) {
		if from, err = r.load(r.request.Data.Location, r.request.Data.Options, m.Vectors.Columns); err != nil {
			if r.request.Refit {
				return nil, nil
			}
			return nil, fmt.Errorf("the current version cannot read these columns; if its users are ready for them, go on with --refit: %w", err)
		}
	}
	if len(rows) == 0 {
		return nil, nil
	}
	what, err := r.featuresFor(ctx, m, from, rows, r.boxes)
	if err != nil {
		return nil, err
	}
	return r.classifyAgain(ctx, current, what)
}

// drift describes how the current version fails on new rows of its classes, if it does.
func drift(current *parent, rows []dataset.Row, answers []predict.Answer) string {
	var n, right float64
	for i, a := range answers {
		if a.Fault == "" && slices.Contains(current.model.Classes, rows[i].Label) {
			if n++; current.model.Classes[a.Class] == rows[i].Label {
				right++
			}
		}
	}
	if n < driftRows || current.Accuracy == nil {
		return ""
	}
	usual, held := *current.Accuracy, float64(len(current.Held))
	pooled := (right + usual*held) / (n + held)
	if usual-right/n < max(driftPoints, driftDeviations*math.Sqrt(pooled*(1-pooled)*(1/n+1/held))) {
		return ""
	}
	return fmt.Sprintf("the data has drifted: version %d is right on %.0f%% of %.0f new rows, and on %.0f%% of its hold-out",
		current.Number, 100*right/n, n, 100*usual)
}
