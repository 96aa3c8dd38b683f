package pipelines

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/solve"
)

// partFamily trains a root filter and, unless that is all that was asked for, the parts.
func (t *trainer) partFamily(ctx context.Context) (r result, err error) {
	clips, err := t.extract(ctx, "motion", t.allRows(), t.boxes, extract.Motion)
	if err != nil {
		return r, err
	}
	if err := t.noteQuietMotion(ctx, clips[:len(t.fit)+len(t.held)]); err != nil {
		return r, err
	}
	if err := t.findStill(ctx); err != nil {
		return r, err
	}
	e, err := t.sort(clips)
	if err != nil {
		return r, err
	}
	t.adopt(e)
	sets := [][]clip{slices.Concat(e.fit, e.held)}
	if r.scored = scoringOf(e.test); len(e.held) > 0 {
		sets, r.scored = append(sets, e.fit), scoringOf(e.held)
	}
	s := t.settings.ForParts()
	for range sets {
		r.models = append(r.models, &model.Model{Classes: e.classes, Settings: s, Frames: model.NewFrames(s)})
	}
	stage := func(name, from string) error {
		t.Monitor.Begin(name, "rounds", 0)
		end, err := t.fitFrames(ctx, r.models, sets, from)
		if err == nil {
			if s.Method != model.HCRF {
				t.solved.Latent = end
			}
			t.report(Solved{Stage: name, Converged: end.Status == mmhcrf.Converged, Rounds: end.Rounds, Gap: end.Gap, Gaps: end.Gaps, Outer: end.Outer})
		}
		return err
	}
	old := t.inherited
	if old.warm(e.classes) && old.model.Frames.Marginal {
		r.models[0].Frames = new(*old.model.Frames) // L-BFGS needs only the weights
		return r, stage("warm start", "")
	}
	if old.warm(e.classes) && old.solver.Latent != nil {
		// The patches stay as the earlier root filter proposed them, so that the dual variables keep their meaning.
		frames := *old.model.Frames
		frames.Weights, r.models[0].Frames = mmhcrf.Weights{}, &frames
		from, err := handOver(ctx, t.driver, old.solver.Latent)
		if err != nil {
			return r, err
		}
		return r, stage("warm start", from)
	}
	if err := stage("root filter", ""); err != nil || s.Method == model.Root {
		return r, err
	}
	for _, m := range r.models {
		m.Frames = m.Frames.WithParts(s.Parts)
	}
	return r, stage("parts", "")
}

// fitFrames finds each model's weights from its set of clips, all in the same rounds, and returns
// the first one's last state. See [solve.Frames] for from.
func (d *driver) fitFrames(ctx context.Context, models []*model.Model, sets [][]clip, from string) (*mmhcrf.State, error) {
	problems := make([]solve.Latent[*solve.Frames], len(models))
	for i, m := range models {
		frames := &solve.Frames{Model: m.Frames, Settings: model.Settings{Cost: m.Settings.Cost, Seed: m.Settings.Seed}, Classes: len(m.Classes), From: from}
		for _, c := range sets[i] {
			frames.Clips = append(frames.Clips, solve.Labelled{Key: c.Key, Class: slices.Index(m.Classes, c.Label)})
		}
		// In this order the model depends on what the clips hold, not on how they are named or listed.
		slices.SortFunc(frames.Clips, func(a, b solve.Labelled) int { return cmp.Or(strings.Compare(a.Key, b.Key), a.Class-b.Class) })
		problems[i].Examples = frames
	}
	if models[0].Frames.Marginal {
		return d.fitByLikelihood(ctx, models, problems)
	}
	solutions, err := solveAll(ctx, d, problems)
	if err != nil {
		return nil, err
	}
	for i, s := range solutions {
		models[i].Frames.Weights = s.state.Weights
	}
	return solutions[0].state, nil
}

// fitByLikelihood is the end of [driver.fitFrames] for [model.HCRF], which learns from the same examples. The state is only a report.
func (d *driver) fitByLikelihood(ctx context.Context, models []*model.Model, byMargin []solve.Latent[*solve.Frames]) (*mmhcrf.State, error) {
	problems := make([]solve.Likelihood[*solve.Frames], len(models))
	for i, p := range byMargin {
		problems[i].Examples = p.Examples
	}
	solutions, err := solveAll(ctx, d, problems)
	if err != nil {
		return nil, err
	}
	for i, s := range solutions {
		models[i].Frames.Weights = s.state.Weights
	}
	return &mmhcrf.State{Report: solutions[0].state.Report}, nil
}
