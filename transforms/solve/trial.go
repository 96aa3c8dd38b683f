package solve

import (
	"context"
	"slices"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/pska"
	"example.com/kinema/learn/svm"
	"example.com/kinema/model"
	"example.com/kinema/transforms/kernels"
)

func init() { Register(&Trial{}) }

// Trial is the [Problem] of training kernel machines, one against all. A plain SVM needs no rounds, and
// nor does a registered classifier. An adaptation is a [pska.Learner], whose search is its proposals.
type Trial struct {
	// Sums have their blocks in the cache.
	Sums kernels.Matrix
	// Classes has each row's class, of Count.
	Classes []int
	Count   int
	// Folds each list, in order, rows that are classified by what is trained on the rest. [Trial.Across] sets them.
	Folds [][]int

	// Settings give γ, the balance and any adaptation that learns from labels, or else a method from [model.RegisterClassifier].
	Settings model.Settings
	// Costs are tried in turn, each starting from the last one's solution. An adaptation has only one.
	Costs []float64
	// Bands is as in [pska.Options].
	Bands []int
	// From is the key of [svm.Machines] for the same rows that a plain SVM starts from, or is empty.
	From string
}

// Outcome is a [Trial]'s state.
type Outcome struct {
	// Decisions has, for each cost, the decision values of the folds' rows in turn. Progress has the worst of the costs'.
	Decisions []matrix.Dense
	Progress  Progress
	// Machines is a plain SVM at the last cost, if there are no folds. Adapting is an adaptation's state.
	Machines *svm.Machines
	Adapting pska.Learner
	// Fitted is as Machines, for a registered classifier.
	Fitted model.Classifier
}

// Version implements [Problem].
func (t *Trial) Version() int {
	if l, added := t.Settings.Method.Learner(); added {
		return l.Version
	}
	return svm.Version<<16 | pska.Version
}

// Progress implements [Problem].
func (*Trial) Progress(o *Outcome) Progress { return o.Progress }

func (t *Trial) adapts() bool {
	_, learns := t.Settings.Adaptation.Learned()
	return learns
}

// Across returns the trials that cross-validate t. Their decisions, end to end, are those of the folds' rows in turn.
// A plain SVM's folds share one trial, and so one kernel. Any other's have one each.
func (t *Trial) Across(folds [][]int) (trials []*Trial) {
	each := len(folds)
	if _, added := t.Settings.Method.Learner(); added || t.adapts() {
		each = 1
	}
	for some := range slices.Chunk(folds, max(each, 1)) {
		part := *t
		part.Folds, trials = some, append(trials, &part)
	}
	return trials
}

// held returns the rows of every fold.
func (t *Trial) held() []int { return slices.Concat(t.Folds...) }

// without returns the rows that are not in a fold.
func (t *Trial) without(fold []int) (rows []int) {
	for i := range t.Classes {
		if _, held := slices.BinarySearch(fold, i); !held {
			rows = append(rows, i)
		}
	}
	return rows
}

func (t *Trial) weights(classes []int) []float64 {
	if !t.Settings.Balance {
		return nil
	}
	weights := make([]float64, t.Count)
	for _, y := range classes {
		weights[y]++
	}
	for y, rows := range weights {
		weights[y] = float64(len(classes)) / (float64(t.Count) * max(rows, 1))
	}
	return weights
}

// Start implements [Problem].
func (t *Trial) Start(ctx context.Context, cache string) (*Outcome, error) {
	if t.adapts() {
		return t.startAdapting(ctx, cache)
	}
	if l, added := t.Settings.Method.Learner(); added {
		return t.fit(ctx, cache, l)
	}
	return t.startPlain(ctx, cache)
}

// adaptation returns the training set of an adaptation, and the held rows.
func (t *Trial) adaptation(ctx context.Context, cache string) (*pska.Problem, [][]float32, error) {
	x, err := t.Sums.X.Load(ctx, cache)
	if err != nil {
		return nil, nil, err
	}
	sums, err := t.Sums.Source(ctx, cache)
	if err != nil {
		return nil, nil, err
	}
	p, err := store.Remember(cache, store.KeyOf("adaptation", t.Sums, t.Classes, t.Count, t.Folds), func() (*pska.Problem, error) {
		rows := t.without(t.held())
		// They are read many times, so they are worth holding, unless there are more than an adaptation takes.
		if _, held := kernel.Held(sums); (!held || len(t.Folds) > 0) && len(rows) <= pska.MaxRows {
			among := matrix.New(len(rows), len(rows))
			sums.Fill(among, rows, rows)
			sums = kernel.Stored(among)
		}
		return &pska.Problem{X: matrix.Pick(x, rows), Sums: sums, Classes: matrix.Pick(t.Classes, rows), Count: t.Count}, nil
	})
	return p, matrix.Pick(x, t.held()), err
}

func (t *Trial) startAdapting(ctx context.Context, cache string) (*Outcome, error) {
	p, held, err := t.adaptation(ctx, cache)
	if err != nil {
		return nil, err
	}
	s := t.Settings
	method, _ := s.Adaptation.Learned()
	state, err := method.Start(ctx, p, pska.Options{
		Distance: t.Sums.Distance, Gamma: s.Gamma, Cost: t.Costs[0], Weights: t.weights(p.Classes),
		Lambda: s.Lambda, Sparsity: s.Sparsity, Shared: s.Shared, Bands: t.Bands,
	})
	if err != nil {
		return nil, err
	}
	o := &Outcome{Adapting: state}
	return o, o.settle(ctx, p, held)
}

// settle classifies the held rows once the adaptation has stopped.
func (o *Outcome) settle(ctx context.Context, p *pska.Problem, held [][]float32) error {
	status := o.Adapting.Status()
	if o.Progress = (Progress{Done: status.Done, Converged: status.Converged}); !status.Done || len(held) == 0 {
		return nil
	}
	decisions, err := o.Adapting.Classifier(p).Decide(ctx, held)
	o.Decisions, o.Adapting = []matrix.Dense{decisions}, nil
	return err
}

// Search implements [Problem].
func (t *Trial) Search(ctx context.Context, cache string, o *Outcome, shard Shard) ([]pska.Proposal, error) {
	p, _, err := t.adaptation(ctx, cache)
	if err != nil {
		return nil, err
	}
	first, end := shard.Of(o.Adapting.Pieces(p))
	proposals := make([]pska.Proposal, end-first)
	return proposals, parallel.For(ctx, len(proposals), func(i int) error {
		proposals[i] = o.Adapting.Propose(p, first+i)
		return nil
	})
}

// Step implements [Problem].
func (t *Trial) Step(ctx context.Context, cache string, o *Outcome, proposals []pska.Proposal) error {
	p, held, err := t.adaptation(ctx, cache)
	if err != nil {
		return err
	}
	if err := o.Adapting.Step(ctx, p, proposals); err != nil {
		return err
	}
	return o.settle(ctx, p, held)
}

// Classifier returns the result of a trial with no folds. If the sums have reliabilities, neighbours is where they came from.
func (t *Trial) Classifier(ctx context.Context, cache string, o *Outcome, neighbours *pska.Neighbours) (model.Classifier, error) {
	if o.Fitted != nil {
		return o.Fitted, nil
	}
	if o.Adapting != nil {
		p, _, err := t.adaptation(ctx, cache)
		if err != nil {
			return nil, err
		}
		return o.Adapting.Classifier(p), nil
	}
	x, err := t.Sums.X.Load(ctx, cache)
	if err != nil {
		return nil, err
	}
	if neighbours != nil {
		return neighbours.Classifier(t.Settings.Gamma, x, o.Machines), nil
	}
	return pska.Plain(t.Sums.Distance, t.Settings.Gamma, x, o.Machines), nil
}
