package store

import (
	"sync"
	"time"
)

// memoLife is how long a value outlives its last use. Beam tells a worker
// nothing about the end of a run, and a run's jobs follow each other sooner than this.
const memoLife = 2 * time.Minute

var memos = struct {
	sync.Mutex
	entries map[memoKey]*memo
}{entries: map[memoKey]*memo{}}

type memoKey struct {
	location string
	key      Key
}

type memo struct {
	sync.Mutex
	value  any
	expiry *time.Timer
}

// Remember returns the result of compute, which the key must determine. It stays in this
// process's memory while it is in use, so the rounds of a solver do not each read their examples
// again. Callers share the value and must not change it. An error is not remembered.
func Remember[T any](location string, key Key, compute func() (T, error)) (T, error) {
	id := memoKey{location, key}
	memos.Lock()
	m := memos.entries[id]
	if m == nil {
		m = &memo{expiry: time.AfterFunc(memoLife, func() {
			memos.Lock()
			defer memos.Unlock()
			delete(memos.entries, id)
		})}
		memos.entries[id] = m
	}
	m.expiry.Reset(memoLife)
	memos.Unlock()

	m.Lock()
	defer m.Unlock()
	if m.value == nil {
		value, err := compute()
		if err != nil {
			return value, err
		}
		m.value = value
	}
	return m.value.(T), nil
}

// Forget frees at once all that [Remember] holds for a location.
func Forget(location string) {
	memos.Lock()
	defer memos.Unlock()
	for id, m := range memos.entries {
		if id.location == location {
			m.expiry.Stop()
			delete(memos.entries, id)
		}
	}
}
