package parallel

import (
	"context"
	"errors"
	"iter"
	"runtime"
	"sync/atomic"
	"testing"
)

func TestChainKeepsOrderAndStaysClose(t *testing.T) {
	const streams, each, failing = 200, 3, 150
	broken := errors.New("broken")
	var begun atomic.Int64
	want := 0
	for value, err := range Chain(t.Context(), streams, func(_ context.Context, i int) iter.Seq2[int, error] {
		return func(yield func(int, error) bool) {
			begun.Add(1)
			for j := 0; j < each && yield(i*each+j, nil); j++ {
				if runtime.Gosched(); i >= failing {
					yield(0, broken)
					return
				}
			}
		}
	}) {
		if err == nil && value != want || (err != nil) != (want == failing*each+1) {
			t.Fatalf("got %d and %v in place %d", value, err, want)
		}
		if ahead := int(begun.Load()) - want/each - 1; ahead > cap(spare)+1 {
			t.Fatalf("%d streams are ahead", ahead)
		}
		want++
	}
	if want != failing*each+2 || len(spare) > 0 {
		t.Errorf("%d values, and %d cores not given back", want, len(spare))
	}
}

func TestChainWorksAheadAndStopsItsHelpers(t *testing.T) {
	if cap(spare) == 0 {
		t.Skip("there is only one core")
	}
	second, stopped := make(chan struct{}), false
	for range Chain(t.Context(), 2, func(ctx context.Context, i int) iter.Seq2[int, error] { //nolint:errcheck // only stopping is tested
		return func(yield func(int, error) bool) {
			if i == 0 {
				<-second
				yield(0, nil)
				return
			}
			close(second)
			<-ctx.Done()
			stopped = true
		}
	}) {
		break
	}
	if !stopped {
		t.Error("a helper outlived the loop")
	}
}
