package kernels

import (
	"cmp"
	"context"
	"runtime"
	"slices"

	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/progress"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/transforms/stage"
)

const (
	// tallestStack is the most blocks that are computed together. More would save under 1%.
	tallestStack = 8
	// stacksPerCore is how many each core should have at least, so that all finish at about the same time.
	stacksPerCore = 4
)

type blockFn struct{ Cache string }

func (fn *blockFn) ProcessElement(ctx context.Context, _ int, next func(*Block) bool, emit func(Stored)) error {
	ctx = stage.Caller(ctx)
	return stage.Each(ctx, stacks(stage.All(next)), stage.Spread(emit), func(s stack) ([]Stored, error) {
		var missing stack
		stored := make([]Stored, len(s))
		for i, b := range s {
			defer progress.Tick(ctx)
			cached, err := store.Contains(ctx, fn.Cache, b.key())
			if err != nil {
				return nil, err
			}
			if stored[i].Cached = cached; !cached {
				missing = append(missing, b)
			}
		}
		return stored, missing.compute(ctx, fn.Cache)
	})
}

// A stack is one block on the diagonal, or some off it that have the same columns. Those are
// computed together, which prepares the columns only once. No sum depends on the stacking.
type stack []Block

func (b Block) diagonal() bool { return slices.Equal(b.A, b.B) && slices.Equal(b.ZA, b.ZB) }

// work is about twice the number of pairs in the stack.
func (s stack) work() (n int) {
	if s[0].diagonal() {
		return s[0].A.Len() * s[0].B.Len()
	}
	for _, b := range s {
		n += 2 * b.A.Len() * b.B.Len()
	}
	return n
}

// stacks arranges blocks in stacks, the largest first.
func stacks(blocks []Block) (all []stack) {
	height := min(tallestStack, 1+len(blocks)/stacksPerCore/runtime.GOMAXPROCS(0))
	open := map[store.Key]int{}
	for _, b := range blocks {
		columns := Block{Distance: b.Distance, B: b.B, ZB: b.ZB}.key()
		at, found := open[columns]
		switch {
		case b.diagonal() || (len(b.ZA) == 0) != (len(b.ZB) == 0):
			all = append(all, stack{b})
		case found && len(all[at]) < height:
			all[at] = append(all[at], b)
		default:
			open[columns], all = len(all), append(all, stack{b})
		}
	}
	slices.SortFunc(all, func(a, b stack) int { return cmp.Compare(b.work(), a.work()) })
	return all
}

// compute puts the stack's blocks in the cache.
func (s stack) compute(ctx context.Context, cache string) error {
	if len(s) == 0 {
		return nil
	}
	var a, za Rows
	for _, b := range s {
		a, za = append(a, b.A...), append(za, b.ZA...)
	}
	rows, err := parallel.Map(ctx, []Rows{a, s[0].B, za, s[0].ZB}, func(r Rows) ([][]float32, error) { return r.Load(ctx, cache) })
	if err != nil {
		return err
	}
	sums := matrix.New(len(rows[0]), len(rows[1]))
	if s[0].diagonal() {
		kernel.Triangle(sums, s[0].Distance, rows[0], rows[2])
	} else {
		kernel.Block(sums, s[0].Distance, rows[0], rows[1], rows[2], rows[3])
	}
	top := 0
	for _, b := range s {
		if err := store.Save(ctx, cache, b.key(), sums.Slice(top, top+b.A.Len())); err != nil {
			return err
		}
		top += b.A.Len()
	}
	return nil
}
