// Package progress lets a worker say that it has finished an item. The count travels in the
// context, so it reaches the driver from the workers that run in the driver's process.
package progress

import "context"

type key struct{}

// With returns a context under which [Tick] calls f, perhaps from several goroutines.
func With(ctx context.Context, f func()) context.Context { return context.WithValue(ctx, key{}, f) }

// Tick reports one finished item.
func Tick(ctx context.Context) {
	if f, ok := ctx.Value(key{}).(func()); ok {
		f()
	}
}
