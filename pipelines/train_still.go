package pipelines

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/efros"
	"example.com/kinema/features/encode"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
)

// A class that is stillness, such as rest, is found in two steps, so that other training decodes nothing more. The features
// that are there anyway say which classes are quiet. Only those are then put to the test by which segments find stillness.
const (
	// stillClips is how many of a class's clips are looked at.
	stillClips = 8
	// A class is quiet if its median activity is under quietActivity: twice what heavy noise gives, and a little under one waving arm.
	quietActivity = 0.04
	// A quiet class is still if nothing moves in more than stillShare of its time.
	stillShare = 0.5
)

// firstOfEach returns up to [stillClips] items of each label.
func firstOfEach[T any](items []T, label func(T) string) (first []T) {
	taken := map[string]int{}
	for _, item := range items {
		if taken[label(item)]++; taken[label(item)] <= stillClips {
			first = append(first, item)
		}
	}
	return first
}

// noteQuiet notes the quiet classes of some training clips, given a clip's activity, which is at most 1. One with no figure has none.
func (t *trainer) noteQuiet(clips []clip, activity func(key string) (float64, error)) (err error) {
	readable := slices.DeleteFunc(slices.Clone(clips), func(c clip) bool { return c.Fault != "" && !c.lacksFigure() })
	byClass := map[string][]float64{}
	for _, c := range firstOfEach(readable, func(c clip) string { return c.Label }) {
		level := 0.0
		if c.Fault == "" {
			if level, err = activity(c.Key); err != nil {
				return err
			}
		}
		byClass[c.Label] = append(byClass[c.Label], level)
	}
	for class, levels := range byClass {
		if slices.Sort(levels); levels[(len(levels)-1)/2] < quietActivity {
			t.quiet = append(t.quiet, class)
		}
	}
	return nil
}

func (c clip) lacksFigure() bool { return c.Fault == model.ErrNoFigure.Error() }

// noteQuietMotion takes a clip's activity to be the mean agreement of each frame's motion with that of the frame before.
func (t *trainer) noteQuietMotion(ctx context.Context, clips []clip) error {
	return t.noteQuiet(clips, func(key string) (float64, error) {
		motions, err := extract.LoadMotion(ctx, t.stage.Cache, key)
		if err != nil {
			return 0, err
		}
		var sum, frames float64
		var before efros.Motion
		for m, err := range motions {
			if err != nil {
				return 0, err
			}
			if sum, frames, before = sum+m.Agreement(before), frames+1, m; frames == probeFrames {
				break
			}
		}
		return sum / frames, nil
	})
}

// noteQuietSamples takes a clip's activity from its sampled descriptors, if they are of a kind that can tell it.
func (t *trainer) noteQuietSamples(ctx context.Context, clips []clip, features encode.Features) error {
	judge, ok := features.(interface{ Activity(matrix.Dense) float64 })
	if !ok {
		return nil
	}
	return t.noteQuiet(clips, func(key string) (float64, error) {
		rows, err := store.Load[matrix.Dense](ctx, t.stage.Cache, store.Key(key))
		return judge.Activity(rows), err
	})
}

// findStill sets t.still to the quiet classes that prove still. Background is among them only if another class is, and then last.
func (t *trainer) findStill(ctx context.Context) error {
	rows := slices.DeleteFunc(slices.Concat(t.fit, t.held), func(r dataset.Row) bool { return !slices.Contains(t.quiet, r.Label) })
	if t.still = nil; !slices.ContainsFunc(rows, func(r dataset.Row) bool { return r.Label != dataset.Background }) {
		return nil
	}
	clips, err := t.extract(ctx, "stillness", firstOfEach(rows, func(r dataset.Row) string { return r.Label }), nil, extract.Stillness)
	if err != nil {
		return err
	}
	excess := map[string]float64{}
	for _, c := range clips {
		if c.Fault != "" {
			continue
		}
		share, err := store.Load[float64](ctx, t.stage.Cache, store.Key(c.Key))
		if err != nil {
			return err
		}
		excess[c.Label] += share - stillShare
	}
	for _, class := range slices.Sorted(maps.Keys(excess)) {
		if excess[class] > 0 && class != dataset.Background {
			t.still = append(t.still, class)
		}
	}
	if t.still != nil && excess[dataset.Background] > 0 {
		t.still = append(t.still, dataset.Background)
	}
	return nil
}

// markStill records the still classes in the trained models.
func (t *trainer) markStill(models []*model.Model) {
	still := slices.DeleteFunc(slices.Clone(t.still), func(class string) bool { return !slices.Contains(models[0].Classes, class) })
	if len(still) == 0 {
		return
	}
	if models[0].Frames != nil && len(still) > 1 {
		t.Monitor.Warn(fmt.Sprintf("%q are all still, and only the methods svm and pska can tell such classes apart", still))
		still = still[:1]
	}
	t.choose("%q for time in which nothing moves, because the training clips of that are still", still)
	for _, m := range models {
		m.Still = still
	}
}
