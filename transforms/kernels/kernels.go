// Package kernels is the Beam transform that computes a kernel's N²D part, the sums of Eq. 3 of Antic and
// Ommer (ICCV 2015), in blocks of the upper triangle. A block holds distances, so it serves every γ.
// It is named by its rows, so it also serves a set that has grown.
package kernels

import (
	"context"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/simd"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/transforms/stage"
)

func init() {
	stage.RegisterElement[Block]()
	stage.RegisterElement[Stored]()
	beam.RegisterType(reflect.TypeFor[blockFn]())
}

// Matrix describes the sums between every pair of some rows.
type Matrix struct {
	Distance kernel.Distance
	// Z holds the reliabilities of X, or is empty for none.
	X, Z Rows
	// OnDemand says that there are no blocks, and a solver computes the rows that it needs.
	OnDemand bool
}

// MaxStored is the most rows whose matrix is held whole. It then takes 2.3 GB.
const MaxStored = 24000

// Plan returns the plain matrix of rows that are width values wide. It is
// on demand if it is too large to hold, or if computing a row costs less than storing it.
func Plan(d kernel.Distance, x Rows, width int) Matrix {
	n := x.Len()
	return Matrix{Distance: d, X: x, OnDemand: n > MaxStored || width <= 512}
}

// Block is the sums between two bands of a matrix's rows.
type Block struct {
	Distance     kernel.Distance
	A, B, ZA, ZB Rows
}

func (b Block) key() store.Key { return store.KeyOf("sums", b, kernel.Version) }

// ShardName implements [stage.Sharded].
func (b Block) ShardName() string { return string(b.key()) }

// A placed block knows the first row and column that it fills.
type placed struct {
	Block
	row, col int
}

func (m Matrix) placed() (blocks []placed) {
	x, z := m.X.bands(len(m.Z) == 0), m.Z.bands(false)
	if len(z) == 0 {
		z = make([]Rows, len(x))
	}
	first := make([]int, len(x)+1)
	for i, rows := range x {
		first[i+1] = first[i] + rows.Len()
	}
	for i := range x {
		for j := i; j < len(x) && !m.OnDemand; j++ {
			blocks = append(blocks, placed{Block{m.Distance, x[i], x[j], z[i], z[j]}, first[i], first[j]})
		}
	}
	return blocks
}

// Blocks lists what [Compute] must be given before the matrix can be read.
func (m Matrix) Blocks() (blocks []Block) {
	for _, p := range m.placed() {
		blocks = append(blocks, p.Block)
	}
	return blocks
}

// Stored says that a block is in the cache, and whether it was there already.
type Stored struct{ Cached bool }

// Compute takes a PCollection<Block> and returns a PCollection<Stored> with one element for each.
func Compute(s beam.Scope, o stage.Options, blocks beam.PCollection) beam.PCollection {
	s = s.Scope("kernels.Compute")
	return beam.ParDo(s, &blockFn{o.Cache}, stage.Shards(s, o, blocks))
}

// Whole reads every block into one symmetric matrix.
func (m Matrix) Whole(ctx context.Context, cache string) (matrix.Dense, error) {
	n, blocks := m.X.Len(), m.placed()
	whole := matrix.New(n, n)
	return whole, parallel.For(ctx, len(blocks), func(k int) error {
		b := blocks[k]
		sums, err := store.Load[matrix.Dense](ctx, cache, b.key())
		rows := sums.RowViews()
		for i, row := range rows {
			copy(whole.Row(b.row + i)[b.col:], row)
		}
		if b.row != b.col {
			simd.Transpose(whole.Data[b.col*n+b.row:], n, rows, 0, sums.Cols)
		}
		return err
	})
}

// Source returns the matrix for a solver. It is shared within the process.
func (m Matrix) Source(ctx context.Context, cache string) (kernel.Source, error) {
	return store.Remember(cache, store.KeyOf("matrix", m), func() (kernel.Source, error) {
		if !m.OnDemand {
			whole, err := m.Whole(ctx, cache)
			return kernel.Stored(whole), err
		}
		x, err := m.X.Load(ctx, cache)
		if err != nil {
			return nil, err
		}
		z, err := m.Z.Load(ctx, cache)
		if err != nil {
			return nil, err
		}
		return kernel.OnDemand(m.Distance, x, z), nil
	})
}
