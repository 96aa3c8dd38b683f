package pipelines

import (
	"context"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/fragment"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/fragments"
	"example.com/kinema/transforms/kernels"
	"example.com/kinema/transforms/solve"
	"example.com/kinema/transforms/stage"
)

const (
	// handSize is the most fragments in one instance of Eq. 6, whose time grows with their square.
	handSize = 1024
	// With this C and λ, the share of values that are distrusted is within the 5 to 15% that the paper's Fig. 3 favours.
	fragmentCost, fragmentLambda = 10, 4
)

// gather fills a library with the fragments of some clips, which it numbers from first.
func (d *driver) gather(ctx context.Context, l *fragment.Library, clips []clip, first int) error {
	load := func(c clip) ([]fragment.Frame, error) { return extract.LoadFragments(ctx, d.stage.Cache, c.Key) }
	return parallel.InOrder(ctx, clips, load, func(frames []fragment.Frame) error {
		l.Add(first, frames)
		first++
		return nil
	})
}

// adapt returns the reliabilities of fragments, each of which has its clip's label. They are dealt out
// like cards, into hands that all have every class in proportion, and Eq. 6 is solved for each hand.
func (d *driver) adapt(ctx context.Context, all []fragment.Fragment, clips []clip) ([][]float32, error) {
	problems := make([]solve.Adaptation, (len(all)+handSize-1)/handSize)
	for hand := range problems {
		p := solve.Adaptation{Distance: fragment.Distance, Cost: fragmentCost, Lambda: fragmentLambda}
		var x [][]float32
		for i := hand; i < len(all); i += len(problems) {
			x, p.Labels = append(x, all[i].Vector), append(p.Labels, clips[all[i].Clip].Label)
		}
		var err error
		if p.X, err = kernels.PutRows(ctx, d.stage.Cache, x, nil); err != nil {
			return nil, err
		}
		problems[hand] = p
	}
	d.Monitor.Begin("adapt", "fits", 0)
	solutions, err := solveAll(ctx, d, problems)
	if err != nil {
		return nil, err
	}
	z, distrusted := make([][]float32, len(all)), 0
	for i := range z {
		z[i] = solutions[i%len(problems)].state.Row(i / len(problems))
		distrusted += count(z[i], func(v float32) bool { return v < 1 })
	}
	d.Monitor.End(fmt.Sprintf("%d fragments, %.1f%% of their values distrusted", len(z), 100*float64(distrusted)/float64(len(z)*fragment.Size)))
	return z, nil
}

// match does what [fragment.Search.Nearest] does, as a job.
func (d *driver) match(ctx context.Context, s fragment.Search, x, z [][]float32, skip []fragment.Span) ([][]fragment.Match, error) {
	stored, err := parallel.Map(ctx, [][][]float32{s.X, s.Z, x, z}, func(rows [][]float32) (kernels.Rows, error) {
		return kernels.PutRows(ctx, d.stage.Cache, rows, nil)
	})
	if err != nil {
		return nil, err
	}
	queries := make([]fragments.Queries, len(stored[2]))
	for id, part := range stored[2] {
		q := fragments.Queries{ID: id, X: kernels.Rows{part}}
		if z != nil {
			q.Z = stored[3][id : id+1]
		}
		if skip != nil {
			q.Skip, skip = skip[:part.Count], skip[part.Count:]
		}
		queries[id] = q
	}
	d.Monitor.Begin("match", "batches", len(queries))
	results, err := runInOrder(ctx, d, queries, func(scope beam.Scope, o stage.Options, in beam.PCollection) beam.PCollection {
		return fragments.Match(scope, o, fragments.Search{X: stored[0], Z: stored[1], Mirror: s.Mirror, Count: s.Count}, in)
	})
	if err != nil {
		return nil, err
	}
	kernel := "plain"
	if s.Z != nil {
		kernel = "adapted"
	}
	d.Monitor.End(fmt.Sprintf("%d fragments against %d, by the %s kernel", len(x), len(s.X), kernel))
	matches, err := parallel.Map(ctx, results, func(r fragments.Result) ([][]fragment.Match, error) {
		return fragments.LoadMatches(ctx, d.stage.Cache, r)
	})
	return slices.Concat(matches...), err
}

// runInOrder is [run] for a transform of package fragments, with the results in the order of their IDs.
func runInOrder[In any](ctx context.Context, d *driver, inputs []In, apply transform) ([]fragments.Result, error) {
	results, err := run[fragments.Result](ctx, d, inputs, apply)
	slices.SortFunc(results, func(a, b fragments.Result) int { return a.ID - b.ID })
	return results, err
}
