package pipelines

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
)

// A stretch is what a row shows, whatever it is called and labelled.
type stretch struct {
	path string
	dataset.Range
}

func stretchOf(r dataset.Row) stretch { return stretch{cmp.Or(r.Path, r.Name), r.Range} }

// identify finds what the files of these rows hold, for [trainer.identity]. It asks about a row only once.
func (t *trainer) identify(ctx context.Context, rows []dataset.Row) error {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r dataset.Row) bool { return t.identity(r) != extract.Features{} })
	clips, err := t.extract(ctx, "", rows, nil, extract.Identify)
	for _, c := range clips {
		t.identities[stretchOf(c.Row)] = c.Features
	}
	return err
}

// identifyAll identifies every row of the data, a table's by its values.
func (t *trainer) identifyAll(ctx context.Context) error {
	if t.data.input != model.Rows {
		return t.identify(ctx, t.data.Rows)
	}
	// Named columns count in the order of their names, so that moving one changes no row.
	columns := t.data.table.Columns
	order := make([]int, columns.Count)
	for j := range order {
		order[j] = j
	}
	if columns.Names != nil {
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(columns.Names[a], columns.Names[b]) })
	}
	var values []byte
	for _, row := range t.data.Rows {
		values, _ = binary.Append(values[:0], binary.LittleEndian, matrix.Pick(t.data.vectors[row.Name], order)) // floats have a fixed size
		hash := sha256.Sum256(values)
		t.identities[stretchOf(row)] = extract.Features{Key: hex.EncodeToString(hash[:16])}
	}
	return nil
}

// identity returns a key that is equal for rows that are the same range of the same bytes, or else the file's fault.
func (t *trainer) identity(r dataset.Row) extract.Features { return t.identities[stretchOf(r)] }
