package pipelines

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/learn/pska"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
)

const (
	// probeClips is how many clips the families are compared on, or eight a class if that is more.
	probeClips = 120
	// A clip has more than one figure if a second is seen in companyShare of the first probeFrames frames that
	// have any. The share is low because two that come close are taken for one, and one that rests is not seen.
	companyShare, probeFrames = 0.25, 1500
)

var errBoxes = errors.New("boxes belong to the methods mmhcrf, hcrf and root")

// chooseFamily returns the way to train that the data and the settings call for.
func (t *trainer) chooseFamily() (func(context.Context) (result, error), error) {
	s, input := t.settings, t.data.input
	parts := s.NeedsParts() || len(t.boxes) > 0
	_, learns := s.Adaptation.Learned()
	switch {
	case parts && input == model.Images:
		return nil, fmt.Errorf("%s holds single images, and mmhcrf, hcrf and root need motion; put each clip's frames in a folder of their own", t.data.Source)
	case parts && input == model.Rows:
		return nil, fmt.Errorf("%s is a feature table, and mmhcrf, hcrf and root need clips", t.data.Source)
	case parts && s.NeedsKernel():
		return nil, errBoxes
	case s.Scale != "" && input != model.Rows, s.Encoding != "" && input == model.Rows:
		return nil, fmt.Errorf("%s holds %s; scale is for tables, and encoding for clips and images", t.data.Source, input)
	case s.Features != "" && model.NewDescriptors(input, s).Input() != input:
		return nil, fmt.Errorf("%s holds %s, and the features %s are for %s", t.data.Source, input, s.Features, model.NewDescriptors(input, s).Input())
	case learns && len(t.fit)+len(t.held) > pska.MaxRows:
		return nil, fmt.Errorf("%s has more than the %d training rows that the adaptation %s can take", t.data.Source, pska.MaxRows, s.Adaptation)
	case t.inherited != nil && t.inherited.model.Vectors != nil:
		return t.kernelFamily, nil
	case parts || t.inherited != nil:
		return t.partFamily, nil
	case input != model.Clips && !s.NeedsKernel():
		t.choose("the kernel family, because the data is %s", input)
		fallthrough
	case s.NeedsKernel():
		return t.kernelFamily, nil
	}
	return t.betterFamily, nil
}

// betterFamily compares the families by cross-validation on a sample of the clips, and trains the winner. The
// part family is tried first, by its root filter, and wins ties: it is quicker, and labels every frame.
func (t *trainer) betterFamily(ctx context.Context) (result, error) {
	rows := t.fit[:min(len(t.fit), max(probeClips, 8*len(dataset.Classes(t.fit))))]
	probe, err := t.extract(ctx, "motion", rows, nil, extract.Motion)
	if err != nil {
		return result{}, err
	}
	// A clip that neither family can read says nothing about them.
	probe = slices.DeleteFunc(probe, func(c clip) bool { return c.Fault != "" && !c.lacksFigure() })
	if err := t.noteQuietMotion(ctx, probe); err != nil {
		return result{}, err
	}
	if err := t.findStill(ctx); err != nil {
		return result{}, err
	}
	if len(t.still) > 0 {
		t.choose("the kernel family, because %q is stillness, and mmhcrf sees only motion", t.still[0])
		return t.kernelFamily(ctx)
	}
	seen := count(probe, func(c clip) bool { return c.Fault == "" })
	if 2*seen <= len(probe) {
		t.choose("the kernel family, because a moving figure was found in only %d of %d clips", seen, len(probe))
		return t.kernelFamily(ctx)
	}
	alone, err := t.countAlone(ctx, probe)
	if err != nil {
		return result{}, err
	}
	if 2*alone <= len(probe) {
		t.choose("the kernel family, because %d of %d clips show more than one figure", seen-alone, len(probe))
		return t.kernelFamily(ctx)
	}
	folds := t.folds(rowsOf(probe))
	byParts, err := t.validateRoot(ctx, probe, heldRows(folds))
	if err != nil {
		return result{}, err
	}
	if byParts == len(probe) {
		t.choose("mmhcrf, because it was right on all %d clips in cross-validation", len(probe))
		return t.partFamily(ctx)
	}

	v, winner, err := t.searchKernels(ctx)
	if err != nil {
		return result{}, err
	}
	byKernel, err := t.validateKernel(ctx, v, winner, probe, folds)
	if err != nil {
		return result{}, err
	}
	if byKernel > byParts {
		t.choose("the kernel family, because it was right on %d of %d clips in cross-validation, and mmhcrf on %d", byKernel, len(probe), byParts)
		return t.fitMachines(ctx, v, winner)
	}
	t.choose("mmhcrf, because it was right on %d of %d clips in cross-validation, and the kernel family on %d", byParts, len(probe), byKernel)
	return t.partFamily(ctx)
}

// countAlone returns how many clips show one figure and no other.
func (t *trainer) countAlone(ctx context.Context, clips []clip) (alone int, err error) {
	for _, c := range clips {
		if c.Fault != "" {
			continue
		}
		motions, err := extract.LoadMotion(ctx, t.stage.Cache, c.Key)
		if err != nil {
			return 0, err
		}
		var found, accompanied float64
		for m, err := range motions {
			if err != nil {
				return 0, err
			}
			if m.Accompanied {
				accompanied++
			}
			if m.Found() {
				if found++; found == probeFrames {
					break
				}
			}
		}
		if accompanied < companyShare*found {
			alone++
		}
	}
	return alone, nil
}

// validateRoot returns how many clips a root filter gets right when their fold is held out.
func (t *trainer) validateRoot(ctx context.Context, clips []clip, folds [][]int) (right int, err error) {
	classes := dataset.Classes(t.fit)
	var models []*model.Model
	var sets, tests [][]clip
	for _, fold := range folds {
		var train, test []clip
		for i, c := range clips {
			if slices.Contains(fold, i) {
				test = append(test, c)
			} else if c.Fault == "" {
				train = append(train, c)
			}
		}
		if len(train) > 0 {
			models = append(models, &model.Model{Classes: classes, Settings: t.settings, Frames: model.NewFrames(t.settings)})
			sets, tests = append(sets, train), append(tests, test)
		}
	}
	if len(models) == 0 {
		return 0, nil
	}
	t.Monitor.Begin("trial of mmhcrf", "rounds", 0)
	if _, err := t.fitFrames(ctx, models, sets, ""); err != nil {
		return 0, err
	}
	for f, m := range models {
		answers, err := t.classify(ctx, m, scoringOf(tests[f]))
		if err != nil {
			return 0, err
		}
		for i, a := range answers {
			if a.Fault == "" && classes[a.Class] == tests[f][i].Label {
				right++
			}
		}
	}
	t.Monitor.End(fmt.Sprintf("right on %d of %d clips", right, len(clips)))
	return right, nil
}

// validateKernel is [trainer.validateRoot] for a candidate of the kernel family, given each clip's fold.
func (t *trainer) validateKernel(ctx context.Context, v *vectors, c tried, probe []clip, folds []int) (int, error) {
	// The probe and the vectors both follow the order of fit, and their IDs are places in it.
	var shared []int
	for _, encoded := range v.fit {
		if at := slices.IndexFunc(probe, func(p clip) bool { return p.ID == encoded.ID }); at >= 0 {
			shared = append(shared, folds[at])
		}
	}
	if len(shared) == 0 || slices.Min(shared) == slices.Max(shared) {
		return 0, nil
	}
	cv, err := t.newValidation(ctx, v, shared, c.measure())
	if err != nil {
		return 0, err
	}
	results, err := cv.try(ctx, []plan{{c.Candidate, []float64{c.Cost}}})
	if err != nil {
		return 0, err
	}
	return results[0].correct(), nil
}
