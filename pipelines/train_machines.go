package pipelines

import (
	"cmp"
	"context"
	"fmt"

	"example.com/kinema/features/encode"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/pska"
	"example.com/kinema/model"
	"example.com/kinema/transforms/kernels"
	"example.com/kinema/transforms/solve"
)

// kernelFamily trains an SVM, with or without adaptation.
func (t *trainer) kernelFamily(ctx context.Context) (result, error) {
	v, best, err := t.searchKernels(ctx)
	if err != nil {
		return result{}, err
	}
	return t.fitMachines(ctx, v, best)
}

// A measure is a way to compare two rows. The zero value compares none, which suits a registered classifier.
type measure struct {
	distance kernel.Distance
	// weighted is whether it uses reliabilities from neighbours.
	weighted bool
}

// sums are a measure's values among some rows, ready for a solver.
type sums struct {
	kernels.Matrix
	neighbours *pska.Neighbours
}

// prepare computes the sums among x for each measure.
func (d *driver) prepare(ctx context.Context, x kernels.Rows, width int, measures ...measure) (map[measure]sums, error) {
	all := map[measure]sums{}
	var matrices []kernels.Matrix
	for _, m := range measures {
		s := sums{Matrix: kernels.Plan(m.distance, x, width)}
		if s.OnDemand = s.OnDemand || m == (measure{}); m.weighted {
			d.Monitor.Begin("neighbours", "fits", 0)
			solutions, err := solveAll(ctx, d, []solve.Reliability{{Distance: m.distance, X: x}})
			if err != nil {
				return nil, err
			}
			s.neighbours = solutions[0].state
			if s.Z, err = kernels.PutRows(ctx, d.stage.Cache, s.neighbours.Z.RowViews(), nil); err != nil {
				return nil, err
			}
			d.Monitor.End(fmt.Sprint("reliabilities under ", m.distance))
		} else if !s.OnDemand {
			// The sums of sparse rows cost less to compute than to store.
			const sample = 16
			some, err := x.First(sample).Load(ctx, d.stage.Cache)
			if err != nil {
				return nil, err
			}
			s.OnDemand = kernel.NewSparse(m.distance, some) != nil
		}
		all[m], matrices = s, append(matrices, s.Matrix)
	}
	return all, d.computeBlocks(ctx, matrices...)
}

// trial returns the problem of training a candidate, at each of the costs, on the first rows of v that s covers.
func (t *trainer) trial(v *vectors, s sums, c Candidate, costs ...float64) *solve.Trial {
	fit := min(s.X.Len(), len(v.fit))
	rows := rowsOf(v.fit[:fit], v.held[:s.X.Len()-fit])
	trial := &solve.Trial{
		Sums: s.Matrix, Classes: classesOf(rows, v.classes), Count: len(v.classes),
		Settings: model.Settings{KernelSettings: c.KernelSettings}, Costs: costs,
	}
	if _, added := t.settings.Method.Learner(); added {
		trial.Settings = t.settings
	}
	if method, _ := c.Adaptation.Learned(); method.Banded {
		trial.Bands = t.bandEnds(v)
	}
	return trial
}

// bandEnds returns the columns at which localised kernels end: after each histogram of words, or each
// channel of a Fisher vector. It returns nil, for the default, if that would leave nothing to weigh.
func (t *trainer) bandEnds(v *vectors) (ends []int) {
	if t.settings.Bands > 0 {
		return pska.EvenBands(v.width, t.settings.Bands)
	}
	if v.base.Encoding == nil {
		return nil
	}
	vocabulary := v.base.Encoding.Vocabulary
	spans := vocabulary.Spans()
	for i, span := range spans {
		if vocabulary.Kind == encode.Words || i+1 == len(spans) || spans[i+1].Channel != span.Channel {
			ends = append(ends, span.End)
		}
	}
	if len(ends) == 1 {
		return nil
	}
	return ends
}

// fitMachines trains the chosen candidate on every training row and, if some are held, on the others.
func (t *trainer) fitMachines(ctx context.Context, v *vectors, best tried) (result, error) {
	t.adopt(v.extracted)
	t.chosen, t.x, t.doubts = best.Candidate, v.x, best.doubts
	s := t.settings
	s.KernelSettings, s.Cost = best.KernelSettings, best.Cost
	_, added := s.Method.Learner()
	if s.Adaptation != model.None {
		s.Method = model.PSKA
	} else if !added {
		s.Method = model.SVM
	}
	if v.base.Encoding != nil {
		s.Encoding = v.base.Encoding.Vocabulary.Kind
	} else {
		s.Scale = cmp.Or(s.Scale, model.Robust)
	}
	r := result{models: []*model.Model{nil}, scored: v.scored}
	sets := []kernels.Rows{v.x}
	if len(v.held) > 0 {
		r.models, sets = append(r.models, nil), append(sets, v.x.First(len(v.fit)))
	}
	for i, x := range sets {
		classifier, err := t.fitClassifier(ctx, v, x, best.Candidate, i == 0)
		if err != nil {
			return r, err
		}
		trained := v.base
		trained.Floor = trained.Floor && s.Distance == kernel.Chi2
		if trained.Calibration = best.calibration; added {
			trained.Added = &model.Added{Method: s.Method, Classifier: classifier}
		} else {
			trained.Classifier = classifier.(*pska.Classifier)
		}
		r.models[i] = &model.Model{Classes: v.classes, Settings: s, Vectors: &trained}
		store.Forget(t.stage.Cache)
	}
	return r, nil
}

func (t *trainer) fitClassifier(ctx context.Context, v *vectors, x kernels.Rows, c Candidate, final bool) (model.Classifier, error) {
	prepared, err := t.prepare(ctx, x, v.width, c.measure())
	if err != nil {
		return nil, err
	}
	s := prepared[c.measure()]
	trial := t.trial(v, s, c, c.Cost)
	if t.inherited.warm(v.classes) {
		if trial.From, err = handOver(ctx, t.driver, t.inherited.machines(v.fit)); err != nil {
			return nil, err
		}
	}
	name := string(cmp.Or(trial.Settings.Method, model.SVM))
	t.Monitor.Begin(name, "rounds", 0)
	solutions, err := solveAll(ctx, t.driver, []*solve.Trial{trial})
	if err != nil {
		return nil, err
	}
	end := solutions[0]
	if solved := (Solved{Stage: name, Converged: end.Converged, Rounds: end.Rounds, Gap: end.Gap}); final {
		if end.state.Adapting != nil {
			status := end.state.Adapting.Status()
			solved.Objectives, solved.Sparsity = status.Objectives, status.Sparsity
		}
		t.solved.Machines = end.state.Machines
		t.report(solved)
	} else {
		t.Monitor.End("trained again without the held-out groups")
	}
	return trial.Classifier(ctx, t.stage.Cache, end.state, s.neighbours)
}
