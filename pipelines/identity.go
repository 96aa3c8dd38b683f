package pipelines

import (
	"context"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/transforms/extract"
)

// A stretch is what a row shows, whatever it is called and labelled.
type stretch struct {
	path string
	dataset.Range
}

func stretchOf(r dataset.Row) stretch { return stretch{r.Path, r.Range} }

// identify finds what the files of these rows hold, for [trainer.identity]. It asks about a row only once.
func (t *trainer) identify(ctx context.Context, rows []dataset.Row) error {
	if t.identities == nil {
		t.identities = map[stretch]extract.Features{}
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(r dataset.Row) bool { return t.identity(r) != extract.Features{} })
	clips, err := t.extract(ctx, "", rows, nil, extract.Identify)
	for _, c := range clips {
		t.identities[stretchOf(c.Row)] = c.Features
	}
	return err
}

// identity returns a key that is equal for rows that are the same range of the same bytes, or else the file's fault.
func (t *trainer) identity(r dataset.Row) extract.Features { return t.identities[stretchOf(r)] }
