package parallel

import (
	"context"
	"iter"
	"sync"
)

// Chain yields the values of stream(0) to stream(n−1) in order, up to the first error. Spare cores work
// ahead, and hold their streams' values meanwhile: at most one stream for each core. A stream that is
// reached before anybody has begun it, as the first is, is not held. A panic is raised in the caller.
func Chain[T any](ctx context.Context, n int, stream func(ctx context.Context, i int) iter.Seq2[T, error]) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		ctx, stop := context.WithCancel(ctx)
		c := &chain[T]{n: n, stream: func(i int) iter.Seq2[T, error] { return stream(ctx, i) }, ahead: map[int]*held[T]{}}
		defer c.helpers.Wait()
		defer stop()
		for ; c.at < n; c.at++ {
			for value, err := range c.current() {
				if !yield(value, err) || err != nil {
					return
				}
				c.recruit()
			}
		}
	}
}

// chain is used by the caller's goroutine alone.
type chain[T any] struct {
	stream      func(i int) iter.Seq2[T, error]
	n, at, next int // the streams, the one being yielded, and the first that nobody has begun
	ahead       map[int]*held[T]
	helpers     sync.WaitGroup
}

// held is a stream's outcome, once done is closed.
type held[T any] struct {
	done     chan struct{}
	values   []T
	err      error
	panicked any
}

// current returns the stream whose turn it is. While a helper is still at it, the caller works ahead too.
func (c *chain[T]) current() iter.Seq2[T, error] {
	h, begun := c.ahead[c.at]
	if !begun {
		c.next++
		c.recruit()
		return c.stream(c.at)
	}
	delete(c.ahead, c.at)
	for c.recruit(); c.hasRoom() && !h.finished(); {
		other, stream := c.claim()
		other.fill(stream, c.recruit)
	}
	<-h.done
	return h.replay
}

func (c *chain[T]) hasRoom() bool { return c.next < c.n && len(c.ahead) <= cap(spare) }

func (c *chain[T]) claim() (*held[T], iter.Seq2[T, error]) {
	h := &held[T]{done: make(chan struct{})}
	c.ahead[c.next] = h
	c.next++
	return h, c.stream(c.next - 1)
}

// recruit gives a stream to each core that is spare.
func (c *chain[T]) recruit() {
	for c.hasRoom() {
		select {
		case spare <- struct{}{}:
			h, stream := c.claim()
			c.helpers.Go(func() {
				defer func() { <-spare }()
				h.fill(stream, func() {})
			})
		default:
			return
		}
	}
}

// fill runs a stream to its end, and calls between after each value.
func (h *held[T]) fill(stream iter.Seq2[T, error], between func()) {
	defer close(h.done)
	defer func() { h.panicked = recover() }()
	for value, err := range stream {
		if h.err = err; err != nil {
			return
		}
		h.values = append(h.values, value)
		between()
	}
}

func (h *held[T]) finished() bool {
	select {
	case <-h.done:
		return true
	default:
		return false
	}
}

func (h *held[T]) replay(yield func(T, error) bool) {
	if h.panicked != nil {
		panic(h.panicked)
	}
	for _, value := range h.values {
		if !yield(value, nil) {
			return
		}
	}
	if h.err != nil {
		var none T
		yield(none, h.err)
	}
}
