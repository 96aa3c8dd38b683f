package efros

import "iter"

// around yields f's result for each item of a stream in turn. f sees the item as near[at], among
// its two neighbours and every item within reach seconds, and must not keep near. Nothing else is held in memory.
func around[T, U any](items iter.Seq2[T, error], time func(T) float64, reach float64, f func(near []T, at int) U) iter.Seq2[U, error] {
	return func(yield func(U, error) bool) {
		var near []T
		at := 0
		step := func() bool {
			for at > 1 && time(near[0]) < time(near[at])-reach {
				near, at = near[1:], at-1
			}
			at++
			return yield(f(near, at-1), nil)
		}
		for item, err := range items {
			if err != nil {
				var none U
				yield(none, err)
				return
			}
			near = append(near, item)
			for time(near[at])+reach < time(item) {
				if !step() {
					return
				}
			}
		}
		for at < len(near) {
			if !step() {
				return
			}
		}
	}
}

// stretch returns the items round near[at] up to the first, on each side, that keep refuses, and at's place among them.
func stretch[T any](near []T, at int, keep func(T) bool) ([]T, int) {
	from, to := at, at+1
	for from > 0 && keep(near[from-1]) {
		from--
	}
	for to < len(near) && keep(near[to]) {
		to++
	}
	return near[from:to], at - from
}
