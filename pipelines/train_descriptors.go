package pipelines

import (
	"context"

	"example.com/kinema/internal/store"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
)

// measuredClips is how many training clips tell the size of them all.
const measuredClips = 16

// descriptors returns the features to train on. If the training clips are smaller than those
// could take, any later clip is shrunk to their size, so that its figure is as large as theirs.
func (t *trainer) descriptors(ctx context.Context) (model.Descriptors, error) {
	d := model.NewDescriptors(t.data.input, t.settings)
	if _, ok := d.ShrunkTo(0); !ok {
		return d, nil
	}
	clips, err := t.extract(ctx, "", t.fit[:min(len(t.fit), measuredClips)], nil, extract.Sides)
	if err != nil {
		return d, err
	}
	largest := 0
	for _, c := range clips {
		if c.Fault != "" {
			continue
		}
		side, err := store.Load[int](ctx, t.stage.Cache, store.Key(c.Key))
		if err != nil {
			return d, err
		}
		largest = max(largest, side)
	}
	if largest < d.Features().Reading().MaxSide {
		d, _ = d.ShrunkTo(largest)
	}
	return d, nil
}

// hasUsualDescriptors reports whether training would give a model of clips or images the same descriptors, their size aside.
func hasUsualDescriptors(m *model.Model) bool {
	own, _ := m.Vectors.Encoding.Descriptors.ShrunkTo(0)
	return alike(own, model.NewDescriptors(m.Input(), m.Settings))
}
