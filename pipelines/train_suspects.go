package pipelines

import (
	"cmp"
	"context"
	"math"
	"slices"

	"example.com/kinema/features/efros"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/metrics"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
)

// Suspect is a training row that may be mislabelled.
type Suspect struct {
	Path      string `json:"path"`
	Range     string `json:"range,omitempty"`
	Label     string `json:"label"`
	LooksLike string `json:"looks_like"`
	// Strength is from 0.5 to 1. It ranks the suspects, and is not a probability.
	Strength float64 `json:"strength"`
}

// suspect lists the training rows whose labels are in doubt. The kernel family has its doubts from cross-validation. The part
// family has none to go by, and its model learns even a wrong label by heart, so there each clip is compared with the others.
func (t *trainer) suspect(ctx context.Context, m *model.Model) error {
	if m.Frames != nil {
		means, err := parallel.Map(ctx, t.trained, func(c clip) ([]float32, error) { return t.meanMotion(ctx, m.Frames.View, c.Key) })
		if err != nil {
			return err
		}
		if t.doubts, err = metrics.NeighbourDoubts(ctx, means, classesOf(rowsOf(t.trained), m.Classes), len(m.Classes)); err != nil {
			return err
		}
	}
	t.metrics.Suspects = []Suspect{}
	for i, d := range t.doubts {
		if c := t.trained[i]; d.Serious() {
			t.metrics.Suspects = append(t.metrics.Suspects, Suspect{c.Name, c.Range.String(), c.Label, m.Classes[d.Rival], d.Strength})
		}
	}
	slices.SortStableFunc(t.metrics.Suspects, func(a, b Suspect) int { return cmp.Compare(b.Strength, a.Strength) })
	return nil
}

// meanMotion returns the sum of a clip's motion images as the model sees them, brought to length 1.
func (d *driver) meanMotion(ctx context.Context, view model.View, key string) ([]float32, error) {
	motions, err := extract.LoadMotion(ctx, d.stage.Cache, key)
	if err != nil {
		return nil, err
	}
	sum := make([]float32, efros.Size)
	view.Context = 0
	for x, err := range view.Examples(motions) {
		if err != nil {
			return nil, err
		}
		if x.Root != nil {
			simd.Axpy(sum, 1, x.Root[0])
		}
	}
	if length := math.Sqrt(float64(simd.Dot(sum, sum))); length > 0 {
		simd.Affine(sum, float32(1/length), sum, 0)
	}
	return sum, nil
}
