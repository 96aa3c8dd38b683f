package kernels

import (
	"context"
	"crypto/sha256"
	"slices"

	"example.com/kinema/internal/floats"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/matrix"
)

// band is the number of rows along a block's side.
const band = 256

// Rows names vectors in the cache. Its parts all have one row, or come from one call to [PutRows].
type Rows []Part

// Part is the first Count rows of the [matrix.Dense] that Key names.
type Part struct {
	Key   string
	Count int
	// Opens makes the part the first of a band, even if the last band is not full. It changes no value.
	Opens bool `json:"-"`
}

// PutRows puts vectors in the cache, named by their values. If change is not nil, it is applied to a copy of each first.
func PutRows(ctx context.Context, cache string, rows [][]float32, change func(row []float32)) (Rows, error) {
	return parallel.Map(ctx, slices.Collect(slices.Chunk(rows, band)), func(some [][]float32) (Part, error) {
		m := matrix.Dense{Rows: len(some), Cols: len(some[0]), Data: slices.Concat(some...)}
		if change != nil {
			for _, row := range m.RowViews() {
				change(row)
			}
		}
		return put(ctx, cache, m)
	})
}

// PutMatrix is [PutRows] for the rows of a matrix, which it does not copy, and which must not change afterwards.
func PutMatrix(ctx context.Context, cache string, m matrix.Dense) (Rows, error) {
	return parallel.Map(ctx, m.Bands(band), func(some matrix.Dense) (Part, error) { return put(ctx, cache, some) })
}

func put(ctx context.Context, cache string, m matrix.Dense) (Part, error) {
	digest, data := sha256.New(), make([]byte, 4*m.Cols)
	for _, row := range m.RowViews() {
		floats.Encode(data, row)
		digest.Write(data)
	}
	key := store.KeyOf("rows", m.Rows, digest.Sum(nil))
	_, _ = store.Remember(cache, key, func() (matrix.Dense, error) { return m, nil }) // a local runner need not read them back
	return Part{Key: string(key), Count: m.Rows}, store.Save(ctx, cache, key, m)
}

// Len returns the number of rows.
func (r Rows) Len() (n int) {
	for _, p := range r {
		n += p.Count
	}
	return n
}

// First returns the first n rows. Their blocks are those of the whole, but for the last band.
func (r Rows) First(n int) (first Rows) {
	for _, p := range r {
		if p.Count = min(p.Count, n); n > 0 {
			first, n = append(first, p), n-p.Count
		}
	}
	return first
}

// Bands cuts the rows as a plain matrix's blocks do.
func (r Rows) Bands() []Rows { return r.bands(true) }

func (r Rows) bands(uneven bool) (bands []Rows) {
	from, rows := 0, 0
	for i, p := range r {
		if rows += p.Count; rows >= band || i == len(r)-1 || uneven && r[i+1].Opens {
			bands, from, rows = append(bands, r[from:i+1]), i+1, 0
		}
	}
	return bands
}

// Load returns the rows, or nil if there are none. They are shared within the process and must not be changed.
func (r Rows) Load(ctx context.Context, cache string) ([][]float32, error) {
	parts, err := parallel.Map(ctx, r, func(p Part) ([][]float32, error) {
		key := store.Key(p.Key)
		m, err := store.Remember(cache, key, func() (matrix.Dense, error) { return store.Load[matrix.Dense](ctx, cache, key) })
		if err != nil {
			return nil, err
		}
		return m.RowViews()[:p.Count], nil
	})
	if len(parts) == 0 {
		return nil, err
	}
	return slices.Concat(parts...), err
}
