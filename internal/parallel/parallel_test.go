package parallel

import (
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
)

func TestNestedLoopsVisitAllWithinTheLimit(t *testing.T) {
	var sum, busy atomic.Int64
	err := For(t.Context(), 20, func(i int) error {
		return For(t.Context(), 50, func(j int) error {
			defer busy.Add(-1)
			if busy.Add(1) > int64(cap(spare)+1) {
				return errors.New("more workers than cores")
			}
			runtime.Gosched()
			sum.Add(int64(50*i + j))
			return nil
		})
	})
	if err != nil || sum.Load() != 999*1000/2 {
		t.Errorf("sum %d, error %v", sum.Load(), err)
	}
}

func TestInOrderStopsAtAnError(t *testing.T) {
	broken, items := errors.New("broken"), []int{0, 1, 2, 3, 4, 5, 6, 7}
	var got []int
	err := InOrder(t.Context(), items, func(i int) (int, error) { runtime.Gosched(); return i, nil }, func(i int) error {
		if got = append(got, i); i == 5 {
			return broken
		}
		return nil
	})
	if !errors.Is(err, broken) || !slices.Equal(got, items[:6]) {
		t.Errorf("got %v, error %v", got, err)
	}
}

func TestPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if p := recover(); p != "broken" {
			t.Errorf("recovered %v", p)
		}
	}()
	_ = For(t.Context(), 100, func(int) error { panic("broken") })
}
