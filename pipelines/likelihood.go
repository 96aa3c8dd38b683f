package pipelines

import (
	"context"

	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/model"
	"example.com/kinema/transforms/solve"
)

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
