package solve

import (
	"context"
	"slices"
	"sync"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/svm"
)

const (
	// rowCacheBytes bounds the kernel rows that one solver keeps.
	rowCacheBytes = 256 << 20
	// foldTolerance leaves a fold's decisions within a hundredth of a margin, which is far less than their noise.
	foldTolerance = 1e-2
	// sharedRows is the most rows whose kernel is computed whole for a trial's folds. It then takes 64 MB.
	sharedRows = 4096
)

// spareKernels spares each trial the cost of fresh memory, which is more than that of filling it.
var spareKernels = sync.Pool{New: func() any { return new([]float32) }}

// startPlain is [Trial.Start] for a plain SVM.
func (t *Trial) startPlain(ctx context.Context, cache string) (*Outcome, error) {
	sums, err := t.Sums.Source(ctx, cache)
	if err != nil {
		return nil, err
	}
	values := kernel.Values(sums, t.Sums.Distance, t.Settings.Gamma)
	if len(t.Folds) > 0 {
		return t.validate(ctx, values)
	}
	var machines *svm.Machines
	if t.From != "" {
		if machines, err = store.Load[*svm.Machines](ctx, cache, store.Key(t.From)); err != nil {
			return nil, err
		}
	}
	solver, progress := svm.NewSolver(values, rowCacheBytes), Progress{Done: true, Converged: true}
	for _, cost := range t.Costs {
		if machines, err = solver.OneVsAll(ctx, t.Classes, t.Count, machines, svm.Options{Cost: cost, Weights: t.weights(t.Classes)}); err != nil {
			return nil, err
		}
		progress.worsen(machines.Converged, machines.Gap)
	}
	return &Outcome{Progress: progress, Machines: machines}, nil
}

func (p *Progress) worsen(converged bool, gap float64) {
	p.Converged, p.Gap = p.Converged && converged, max(p.Gap, gap)
}

func (t *Trial) validate(ctx context.Context, values kernel.Source) (*Outcome, error) {
	if n := values.Len(); n <= sharedRows {
		room := spareKernels.Get().(*[]float32)
		defer spareKernels.Put(room)
		*room = slices.Grow((*room)[:0], n*n)
		whole := matrix.Dense{Rows: n, Cols: n, Data: (*room)[:n*n]}
		const batch = 60 // rows, which stay in a level-2 cache between their sums and their exponentials
		for rows := range slices.Chunk(t.without(nil), batch) {
			values.Fill(whole.Slice(rows[0], rows[0]+len(rows)), rows, nil)
		}
		values = kernel.Stored(whole)
	}
	folds, err := parallel.Map(ctx, t.Folds, func(fold []int) (*svm.Validation, error) {
		o := svm.Options{Tolerance: foldTolerance, Weights: t.weights(matrix.Pick(t.Classes, t.without(fold)))}
		return svm.NewSolver(values, rowCacheBytes).Validate(ctx, t.Classes, t.Count, fold, t.Costs, o)
	})
	if err != nil {
		return nil, err
	}
	o := &Outcome{Progress: Progress{Done: true, Converged: true}, Decisions: make([]matrix.Dense, len(t.Costs))}
	for _, fold := range folds {
		o.Progress.worsen(fold.Converged, fold.Gap)
		for k, decisions := range fold.Decisions {
			all := &o.Decisions[k]
			all.Rows, all.Cols, all.Data = all.Rows+decisions.Rows, decisions.Cols, append(all.Data, decisions.Data...)
		}
	}
	return o, nil
}
