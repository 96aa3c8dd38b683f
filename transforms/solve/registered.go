package solve

import (
	"context"

	"example.com/kinema/learn/matrix"
	"example.com/kinema/model"
)

// fit is [Trial.Start] for a registered classifier, which needs the rows and not their sums.
func (t *Trial) fit(ctx context.Context, cache string, l model.Learner[model.Classifier]) (*Outcome, error) {
	x, err := t.Sums.X.Load(ctx, cache)
	if err != nil {
		return nil, err
	}
	rows, s := t.without(t.held()), t.Settings
	examples := model.Examples{X: matrix.Pick(x, rows), Classes: matrix.Pick(t.Classes, rows), Count: t.Count}
	o := &Outcome{Progress: Progress{Done: true, Converged: true}}
	for _, s.Cost = range t.Costs {
		classifier, err := l.Fit(ctx, examples, s)
		if err != nil {
			return nil, err
		}
		decisions, err := classifier.Decide(ctx, matrix.Pick(x, t.held()))
		if err != nil {
			return nil, err
		}
		if o.Decisions = append(o.Decisions, decisions); len(t.Folds) == 0 {
			o.Fitted = classifier
		}
	}
	return o, nil
}
