package pipelines

import (
	"context"
	"errors"

	"example.com/kinema/internal/store"
	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/learn/pska"
	"example.com/kinema/model"
	"example.com/kinema/model/registry"
	"example.com/kinema/transforms/predict"
)

// answersKey names a version's answers for its hold-out, by the keys of the clips' features. The next run asks much the same of it.
func answersKey(v registry.Version) store.Key {
	return store.KeyOf("answers", v.Folder, mmhcrf.Version, pska.Version)
}

func (r *retrainer) keepAnswers(ctx context.Context, v registry.Version) error {
	if r.data.input == model.Rows || r.metrics.Scores == nil {
		return nil
	}
	answers := map[string]predict.Answer{}
	for i, f := range r.scored.features {
		if f.Fault == "" {
			answers[f.Key] = r.metrics.answers[i]
		}
	}
	return store.Save(ctx, r.stage.Cache, answersKey(v), answers)
}

// classifyAgain is [driver.classify] for the current version, which is spared the clips that it has answered before.
func (r *retrainer) classifyAgain(ctx context.Context, current *parent, what scoring) ([]predict.Answer, error) {
	known, err := store.Load[map[string]predict.Answer](ctx, r.stage.Cache, answersKey(current.Version))
	if err != nil && !errors.Is(err, store.ErrMissing) {
		return nil, err
	}
	unknown := scoring{rows: what.rows}
	for _, f := range what.features {
		if _, found := known[f.Key]; !found {
			unknown.features = append(unknown.features, f)
		}
	}
	answers, err := r.classify(ctx, current.model, unknown)
	if err != nil {
		return nil, err
	}
	for _, f := range what.features {
		if answer, found := known[f.Key]; found {
			answers[f.ID] = answer
		}
	}
	return answers, nil
}
