// Package parallel spreads work over the cores, under one limit for the whole process.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// spare holds a token for each core but the caller's own.
var spare = make(chan struct{}, runtime.GOMAXPROCS(0)-1)

// For calls f(0) to f(n−1), starting them in order, and returns the first error. The caller
// does the work, joined by others as cores come free, so calls can nest without deadlock.
// A panic in f is raised in the caller.
func For(ctx context.Context, n int, f func(i int) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var (
		next     atomic.Int64
		helpers  sync.WaitGroup
		panicked atomic.Pointer[any]
		work     func()
	)
	help := func() {
		defer func() {
			<-spare
			if p := recover(); p != nil {
				panicked.Store(&p)
				stop(nil)
			}
		}()
		work()
	}
	work = func() {
		for i := int(next.Add(1)) - 1; i < n && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			if i+1 < n {
				select {
				case spare <- struct{}{}:
					helpers.Go(help)
				default:
				}
			}
			if err := f(i); err != nil {
				stop(err)
			}
		}
	}
	work()
	helpers.Wait()
	if p := panicked.Load(); p != nil {
		panic(*p)
	}
	return context.Cause(ctx)
}

// Map returns f of each item, computed as by [For].
func Map[T, U any](ctx context.Context, items []T, f func(T) (U, error)) ([]U, error) {
	results := make([]U, len(items))
	err := For(ctx, len(items), func(i int) (err error) {
		results[i], err = f(items[i])
		return err
	})
	return results, err
}

// InOrder computes f of each item as [For] does, and passes each result to
// emit as soon as those before it have been passed. Calls to emit do not overlap.
func InOrder[T, U any](ctx context.Context, items []T, f func(T) (U, error), emit func(U) error) error {
	var mu sync.Mutex
	waiting, next := map[int]U{}, 0
	return For(ctx, len(items), func(i int) error {
		result, err := f(items[i])
		if err != nil {
			return err
		}
		mu.Lock()
		defer mu.Unlock()
		waiting[i] = result
		for result, ok := waiting[next]; ok; result, ok = waiting[next] {
			delete(waiting, next)
			if err := emit(result); err != nil {
				return err
			}
			next++
		}
		return nil
	})
}
