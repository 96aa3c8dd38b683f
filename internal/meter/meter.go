// Package meter counts what this process moves and what it cannot spread over a cluster, for the sizing benchmark.
package meter

import (
	"sync/atomic"
	"time"
)

// The counts since the process began.
var (
	// Beam is the bytes of elements that were handed to the runner.
	Beam atomic.Int64
	// Read is the bytes of the objects read from the store.
	Read atomic.Int64
	// Written is the bytes of those written to it.
	Written atomic.Int64
	// Central is the nanoseconds spent in solvers' central stages.
	Central atomic.Int64
)

// CentralSince adds to [Central].
func CentralSince(start time.Time) { Central.Add(int64(time.Since(start))) }
