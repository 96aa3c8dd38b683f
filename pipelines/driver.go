package pipelines

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/dataset"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/progress"
	"example.com/kinema/internal/store"
	"example.com/kinema/model"
	"example.com/kinema/pipelines/runner"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/kernels"
	"example.com/kinema/transforms/solve"
	"example.com/kinema/transforms/stage"
)

// A driver submits one run's jobs.
type driver struct {
	Execution
	runner runner.Options
	stage  stage.Options
	// crop is the part of every picture that is extracted.
	crop model.Crop
}

// as returns a driver that looks at pictures as a model does.
func (d driver) as(m *model.Model) *driver {
	d.crop = m.Settings.Crop
	return &d
}

// drive calls f with a driver. The run's objects are safe from eviction until f returns, and the cache is then trimmed.
func (e Execution) drive(ctx context.Context, f func(*driver) error) error {
	if err := e.Check(); err != nil {
		return err
	}
	if e.Monitor == nil {
		e.Monitor = silence{}
	}
	cache, err := store.Open(ctx, e.Cache)
	if err != nil {
		return err
	}
	r := runner.Options{Runner: e.Runner, Cluster: e.Cluster, Cache: cache.Location(), Note: e.Monitor.Note}
	if err := r.Reaches(r.Cache); err != nil {
		return fmt.Errorf("the cache %w", err)
	}
	e.Shards, e.RoundsPerJob = cmp.Or(e.Shards, r.Shards()), cmp.Or(e.RoundsPerJob, r.Rounds())
	release, err := cache.Hold(ctx)
	if err != nil {
		return err
	}
	err = f(&driver{Execution: e, runner: r, stage: stage.Options{Cache: cache.Location(), Shards: e.Shards}})
	store.Forget(cache.Location())
	release()
	if ctx.Err() != nil || e.CacheLimit == 0 && files.Remote(cache.Location()) {
		return err
	}
	if _, err := cache.Trim(ctx, cmp.Or(e.CacheLimit, DefaultCacheLimit)); err != nil {
		e.Monitor.Warn(err.Error())
	}
	return err
}

// A transform is one of package transforms', with its own arguments bound.
type transform = func(beam.Scope, stage.Options, beam.PCollection) beam.PCollection

// run applies a transform to some inputs as one job, and returns its outputs in no set order.
func run[Out, In any](ctx context.Context, d *driver, inputs []In, apply transform) ([]Out, error) {
	if len(inputs) == 0 {
		return nil, nil
	}
	p, s := beam.NewPipelineWithRoot()
	in, remove, err := stage.Send(ctx, s, d.stage.Cache, inputs)
	if err != nil {
		return nil, err
	}
	defer remove()
	outputs := stage.Collect[Out](s, d.stage.Cache, apply(s, d.stage, in))
	if err := d.runner.Run(progress.With(ctx, d.Monitor.Advance), p); err != nil {
		return nil, err
	}
	return outputs(ctx)
}

// reaches returns an error if the workers could not read a row's file.
func (d *driver) reaches(rows []dataset.Row) error {
	for _, row := range rows {
		if err := d.runner.Reaches(row.Path); err != nil {
			return err
		}
	}
	return nil
}

// A clip is a row with its features, or with the fault that it has none for.
type clip struct {
	dataset.Row
	extract.Features
}

func rowsOf(lists ...[]clip) (rows []dataset.Row) {
	for _, clips := range lists {
		rows = slices.Grow(rows, len(clips))
		for _, c := range clips {
			rows = append(rows, c.Row)
		}
	}
	return rows
}

// extract returns the rows' clips in order. Each one's ID is its index. An empty name makes the stage silent.
func (d *driver) extract(ctx context.Context, name string, rows []dataset.Row, boxes dataset.Boxes, apply transform) ([]clip, error) {
	if err := d.reaches(rows); err != nil {
		return nil, err
	}
	var files []extract.File
	index := map[string]int{}
	for id, row := range rows {
		i, known := index[row.Path]
		if !known {
			i, index[row.Path] = len(files), len(files)
			files = append(files, extract.File{Path: row.Path, Boxes: boxes[row.Path], Crop: d.crop.Rectangle()})
		}
		files[i].Clips = append(files[i].Clips, extract.Clip{ID: id, Range: row.Range})
	}
	if name != "" {
		d.Monitor.Begin(name, "files", len(files))
	}
	features, err := run[extract.Features](ctx, d, files, apply)
	if err != nil {
		return nil, err
	}
	clips := make([]clip, len(rows))
	var cached, bad int
	for _, f := range features {
		clips[f.ID] = clip{rows[f.ID], f}
		if f.Cached {
			cached++
		} else if f.Fault != "" {
			bad++
		}
	}
	if name != "" {
		d.Monitor.End(fmt.Sprintf("%d extracted, %d from the cache, %d unusable", len(rows)-cached-bad, cached, bad))
	}
	return clips, nil
}

// computeBlocks makes the matrices ready to read.
func (d *driver) computeBlocks(ctx context.Context, matrices ...kernels.Matrix) error {
	var blocks []kernels.Block
	for _, m := range matrices {
		blocks = append(blocks, m.Blocks()...)
	}
	if len(blocks) == 0 {
		return nil
	}
	d.Monitor.Begin("kernel", "blocks", len(blocks))
	stored, err := run[kernels.Stored](ctx, d, blocks, kernels.Compute)
	if err != nil {
		return err
	}
	computed := count(stored, func(s kernels.Stored) bool { return !s.Cached })
	d.Monitor.End(fmt.Sprintf("%d blocks computed, %d from the cache", computed, len(blocks)-computed))
	return nil
}

// A solution is a problem's last checkpoint and the state at it.
type solution[S any] struct {
	solve.Checkpoint
	state *S
}

// solveAll submits jobs until every problem is solved.
func solveAll[P solve.Problem[S, F], S, F any](ctx context.Context, d *driver, problems []P) ([]solution[S], error) {
	ids, at := make([]string, len(problems)), map[string]solve.Checkpoint{}
	for i, p := range problems {
		c, err := solve.Prepare(ctx, d.stage.Cache, p)
		if err != nil {
			return nil, err
		}
		ids[i], at[c.Problem] = c.Problem, c
	}
	if first := at[ids[0]]; first.Rounds > 0 && !first.Done {
		d.Monitor.Note(fmt.Sprintf("resuming after round %d", first.Rounds))
	}
	rounds := d.RoundsPerJob
	if count(problems, func(p P) bool { o, ok := any(p).(solve.Outright); return ok && o.SolvedByStart() }) == len(problems) {
		rounds = 0
	}
	for ; ; rounds = d.RoundsPerJob {
		var open []solve.Checkpoint
		for _, c := range at {
			if !c.Done {
				open = append(open, c)
			}
		}
		if len(open) == 0 {
			break
		}
		later, err := run[solve.Checkpoint](ctx, d, open, func(s beam.Scope, o stage.Options, in beam.PCollection) beam.PCollection {
			return solve.Rounds(s, o, rounds, in)
		})
		if err != nil {
			return nil, err
		}
		for _, c := range later {
			at[c.Problem] = c
		}
		if gap := at[ids[0]].Gap; gap > 0 {
			d.Monitor.Status(fmt.Sprintf("gap %.1f%%", 100*gap))
		}
	}
	solutions := make([]solution[S], len(ids))
	for i, id := range ids {
		state, err := solve.State[S](ctx, d.stage.Cache, at[id])
		if err != nil {
			return nil, err
		}
		solutions[i] = solution[S]{at[id], state}
	}
	return solutions, nil
}
