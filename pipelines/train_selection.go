package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/pska"
	"example.com/kinema/learn/svm"
	"example.com/kinema/model"
)

// The grids. γ is in units of one over the typical distance. A coarse pass tries each
// measure at the first cost, and a fine one tries every cost round the best γ.
var (
	coarseGammas = []float64{2, 0.5, 8}
	fineGammas   = []float64{1, 0.5, 2}
	coarseCost   = []float64{8}
	fineCosts    = []float64{0.5, 2, 8, 32, 128}
)

// selectionRows is how many rows cross-validation uses, or twenty a class if that is more.
const selectionRows = 2048

// Candidate is one setting of the kernel family, with its figures in grouped cross-validation.
type Candidate struct {
	model.KernelSettings
	Cost float64 `json:"cost"`

	Accuracy float64 `json:"accuracy"`
	// Brier is the mean squared error of the calibrated probabilities. Candidates are ranked by it, since it is less noisy than accuracy.
	Brier float64 `json:"brier"`
}

func (c Candidate) measure() measure { return measure{c.Distance, c.Adaptation == model.Neighbours} }

func (c Candidate) String() string {
	if c.Distance == "" && c.Cost == 0 {
		return "the method's only setting"
	} else if c.Distance == "" {
		return fmt.Sprintf("C = %.3g", c.Cost)
	}
	text := fmt.Sprintf("the linear kernel, C = %.3g", c.Cost)
	if c.Distance != kernel.Linear {
		text = fmt.Sprintf("the %s distance, γ = %.3g, C = %.3g", c.Distance, c.Gamma, c.Cost)
	}
	if c.Adaptation != model.None {
		text += ", adaptation " + string(c.Adaptation)
	}
	if c.Lambda > 0 {
		text += fmt.Sprintf(", λ = %.3g", c.Lambda)
	}
	if c.Sparsity > 0 {
		text += fmt.Sprintf(", sparsity %.3g", c.Sparsity)
	}
	return text
}

// searchKernels makes the vectors and chooses every setting that was left out.
func (t *trainer) searchKernels(ctx context.Context) (*vectors, tried, error) {
	v, err := t.vectors(ctx)
	if err != nil {
		return nil, tried{}, err
	}
	if old := t.inherited; old.warm(v.classes) {
		return v, tried{Candidate: Candidate{KernelSettings: old.model.Settings.KernelSettings, Cost: old.model.Settings.Cost}, calibration: old.model.Vectors.Calibration}, nil
	}
	n := min(len(v.fit), max(selectionRows, 20*len(v.classes)))
	folds := t.folds(rowsOf(v.fit[:n]))
	plain, adapted := t.measures(v)
	cv, err := t.newValidation(ctx, v, folds, slices.Concat(plain, adapted)...)
	if err != nil {
		return nil, tried{}, err
	}
	t.Monitor.Begin("cross-validation", "steps", 0)
	best, err := cv.choose(ctx, plain, adapted)
	if err != nil {
		return nil, tried{}, err
	}
	t.Monitor.End(fmt.Sprintf("%d candidates on %d rows", len(t.metrics.Candidates), n))
	t.choose("%v: accuracy %.3f in cross-validation", best.Candidate, best.Accuracy)
	if chance := float64(slices.Max(cv.classSizes())) / float64(n); best.Accuracy <= chance {
		t.Monitor.Warn("cross-validation did no better than always naming the commonest class, so its choice and the scores mean little; more rows may help")
		best.calibration = svm.Calibration{}
	}
	return v, best, nil
}

// adaptations returns those that are to be tried.
func (t *trainer) adaptations() []model.Adaptation {
	switch s := t.settings; {
	case s.Adaptation != "":
		return []model.Adaptation{s.Adaptation}
	case s.Method == model.PSKA && len(t.fit)+len(t.held) <= pska.MaxRows:
		return []model.Adaptation{model.None, model.Margin, model.Neighbours}
	case s.Method == model.PSKA, s.Method != model.SVM && t.data.input == model.Rows:
		// Auto leaves out margin, which is costly and has not been shown to help. Encoded vectors have no wild values.
		return []model.Adaptation{model.None, model.Neighbours}
	}
	return []model.Adaptation{model.None}
}

// measures returns those to try without reliabilities from neighbours, and with them.
func (t *trainer) measures(v *vectors) (plain, adapted []measure) {
	s, ways := t.settings, t.adaptations()
	if _, added := s.Method.Learner(); added {
		return []measure{{}}, nil
	}
	curved := slices.DeleteFunc(slices.Clone(v.distances), func(d kernel.Distance) bool { return d == kernel.Linear })
	if len(curved) == 0 {
		curved = []kernel.Distance{kernel.L2}
	}
	distances := v.distances
	switch {
	case s.Distance != "":
		distances = []kernel.Distance{s.Distance}
	case s.Gamma > 0: // one γ cannot suit several distances
		distances = curved[:1]
	case !slices.Contains(ways, model.None):
		distances = curved
	case len(ways) > 1 && !slices.Contains(distances, curved[0]):
		distances = slices.Concat(distances, curved)
	}
	for _, d := range distances {
		if s.Adaptation != model.Neighbours {
			plain = append(plain, measure{distance: d})
		}
		if d != kernel.Linear && slices.Contains(ways, model.Neighbours) {
			adapted = append(adapted, measure{d, true})
		}
	}
	return plain, adapted
}

func best(list []tried) tried {
	return slices.MinFunc(list, func(a, b tried) int { return cmp.Compare(a.Brier, b.Brier) })
}

// choose finds the best candidate. An adaptation that was not asked for must be clearly better than none.
func (cv *validation) choose(ctx context.Context, plain, adapted []measure) (tried, error) {
	if l, added := cv.settings.Method.Learner(); added {
		c := Candidate{KernelSettings: cv.settings.KernelSettings}
		c.Adaptation = model.None
		all, err := cv.try(ctx, []plan{{c, given(cv.settings.Cost, l.Costs, 1)}})
		if err != nil {
			return tried{}, err
		}
		return best(all), nil
	}
	unadapted, err := cv.tune(ctx, plain)
	if err != nil {
		return tried{}, err
	}
	rivals, err := cv.tune(ctx, adapted)
	if err != nil {
		return tried{}, err
	}
	curved := slices.DeleteFunc(slices.Clone(unadapted), func(c tried) bool { return c.Distance == kernel.Linear })
	if len(curved) > 0 {
		learned, err := cv.try(ctx, cv.learnedPlans(best(curved).Candidate))
		if err != nil {
			return tried{}, err
		}
		rivals = append(rivals, learned...)
	}
	if len(rivals) == 0 {
		return best(unadapted), nil
	}
	rival := best(rivals)
	if cv.settings.Adaptation != "" {
		return rival, nil
	}
	if usual := best(unadapted); !rival.clearlyBeats(usual) {
		cv.trainer.choose("no adaptation: %s scored %.3f against %.3f without it, which is no clear gain", rival.Adaptation, rival.Accuracy, usual.Accuracy)
		return usual, nil
	}
	cv.trainer.choose("adaptation %s: it scored %.3f against %.3f without it", rival.Adaptation, rival.Accuracy, best(unadapted).Accuracy)
	return rival, nil
}

// learnedPlans returns the grids of the adaptations that learn from labels, at the distance, γ and C of a plain SVM.
func (cv *validation) learnedPlans(c Candidate) (plans []plan) {
	for _, c.Adaptation = range cv.adaptations() {
		method, learns := c.Adaptation.Learned()
		if !learns {
			continue
		}
		for _, c.Lambda = range given(cv.settings.Lambda, method.Lambdas, 1) {
			for _, c.Sparsity = range given(cv.settings.Sparsity, method.Sparsities, 1) {
				plans = append(plans, plan{c, []float64{c.Cost}})
			}
		}
	}
	return plans
}

// given returns the value that the user gave or else the grid, in the unit.
func given(value float64, grid []float64, unit float64) []float64 {
	if value > 0 || len(grid) == 0 {
		return []float64{value}
	}
	values := make([]float64, len(grid))
	for i, g := range grid {
		values[i] = g * unit
	}
	return values
}

// tune searches γ and C over some measures, and returns all that it tried.
func (cv *validation) tune(ctx context.Context, measures []measure) ([]tried, error) {
	grid := func(m measure, gammas []float64, gammaUnit float64, costs []float64) (plans []plan) {
		c := Candidate{KernelSettings: cv.settings.KernelSettings}
		c.Distance, c.Adaptation, c.Lambda, c.Sparsity = m.distance, model.None, 0, 0
		if m.weighted {
			c.Adaptation = model.Neighbours
		}
		if m.distance == kernel.Linear {
			return []plan{{c, given(cv.settings.Cost, costs, min(1/cv.sizes[m], model.MaxCost/slices.Max(fineCosts)))}}
		}
		for _, c.Gamma = range given(cv.settings.Gamma, gammas, gammaUnit) {
			plans = append(plans, plan{c, given(cv.settings.Cost, costs, 1)})
		}
		return plans
	}
	var plans []plan
	for _, m := range measures {
		plans = append(plans, grid(m, coarseGammas, 1/cv.sizes[m], coarseCost)...)
	}
	coarse, err := cv.try(ctx, plans)
	if err != nil || len(coarse) == 0 {
		return nil, err
	}
	leader := best(coarse)
	fine, err := cv.try(ctx, grid(leader.measure(), fineGammas, leader.Gamma, fineCosts))
	return append(coarse, fine...), err
}
