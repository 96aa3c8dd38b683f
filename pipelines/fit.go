package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/model"
	"example.com/kinema/transforms/solve"
)

// Solved is the solver's report on one stage of a model.
type Solved struct {
	Stage string `json:"stage"`
	mmhcrf.Report
}

// fit trains a model on each set of clips, all in the same rounds. The reports are those of the first.
func (d *driver) fit(ctx context.Context, classes []string, s model.Settings, sets [][]clip) ([]*model.Model, []Solved, error) {
	problems := make([]*solve.Frames, len(sets))
	for i, clips := range sets {
		p := &solve.Frames{Model: model.New(classes, s)}
		for _, c := range clips {
			p.Clips = append(p.Clips, solve.Labelled{Key: c.features.Key, Class: slices.Index(classes, c.Label)})
		}
		// In this order the model depends on what the clips hold, not on how they are named or listed.
		slices.SortFunc(p.Clips, func(a, b solve.Labelled) int { return cmp.Or(strings.Compare(a.Key, b.Key), a.Class-b.Class) })
		problems[i] = p
	}
	root, err := d.solve(ctx, "root filter", problems)
	reports := []Solved{root}
	if err == nil && s.Method == model.MMHCRF {
		for _, p := range problems {
			p.Model = p.Model.WithParts()
		}
		var parts Solved
		parts, err = d.solve(ctx, "parts", problems)
		reports = append(reports, parts)
	}
	models := make([]*model.Model, len(problems))
	for i, p := range problems {
		models[i] = p.Model
	}
	return models, reports, err
}

// solve submits jobs until every problem is solved, and sets the weights of each problem's model.
func (d *driver) solve(ctx context.Context, name string, problems []*solve.Frames) (Solved, error) {
	checkpoints := make([]solve.Checkpoint, len(problems))
	for i, p := range problems {
		var err error
		if checkpoints[i], err = solve.Prepare(ctx, d.stage.Cache, p); err != nil {
			return Solved{}, err
		}
	}
	resumed := checkpoints[0].Report.Rounds
	d.Monitor.Begin(name, "rounds", 0)
	for slices.ContainsFunc(checkpoints, func(c solve.Checkpoint) bool { return !c.Done() }) {
		later, err := run[solve.Checkpoint](ctx, d, checkpoints, func(s beam.Scope, in beam.PCollection) beam.PCollection {
			return solve.Rounds(s, d.stage, max(d.RoundsPerJob, 1), in)
		})
		if err != nil {
			return Solved{}, err
		}
		for _, c := range later {
			checkpoints[slices.IndexFunc(checkpoints, func(old solve.Checkpoint) bool { return old.Problem == c.Problem })] = c
		}
		d.Monitor.Status(fmt.Sprintf("gap %.1f%%", 100*checkpoints[0].Report.Gap))
	}

	report := checkpoints[0].Report
	summary := fmt.Sprintf("%s after %d rounds, duality gap %.2f%%", report.Status, report.Rounds, 100*report.Gap)
	if resumed > 0 {
		summary += fmt.Sprintf(" (%d rounds from the cache)", resumed)
	}
	d.Monitor.End(summary)
	for i, c := range checkpoints {
		if c.Report.Status != mmhcrf.Converged {
			d.Monitor.Warn(fmt.Sprintf("%s: the solver hit its %s with a duality gap of %.1f%%; a lower cost converges sooner", name, c.Report.Status, 100*c.Report.Gap))
		}
		state, err := c.State(ctx, d.stage.Cache)
		if err != nil {
			return Solved{}, err
		}
		problems[i].Model.Weights = state.Weights
	}
	return Solved{name, report}, nil
}
