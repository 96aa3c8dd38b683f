package parallel

import (
	"context"
	"sync"
	"time"
)

// Every calls f in the background after each pause, even once ctx is cancelled, until stop is called.
// Stop cancels the context that f was given, and waits for f to return.
func Every(ctx context.Context, pause time.Duration, f func(context.Context)) (stop func()) {
	going, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var calling sync.WaitGroup
	calling.Go(func() {
		for {
			select {
			case <-time.After(pause):
				f(going)
			case <-going.Done():
				return
			}
		}
	})
	return func() {
		cancel()
		calling.Wait()
	}
}
