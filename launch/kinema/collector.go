package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	// growthPercent is how far the heap grows between collections, where Go would let it double. A large
	// heap is mostly arrays with no pointers: collecting them is cheap, and holding them twice is not.
	growthPercent = 40
	// A small heap would then be collected all the time, so it gets some spare bytes too. They start few, since
	// a short call pays for each page that it touches, and double with each collection.
	firstSpare, usualSpare = 12 << 20, 96 << 20
	// leastLive is about what the program holds when it starts.
	leastLive = 4 << 20
)

// thrifty keeps the spare bytes at their first number. It suits a recording that streams past, of which little is live.
var thrifty atomic.Bool

// paceCollector sets the time of the next garbage collection, and runs again after it.
func paceCollector(spare int) {
	if thrifty.Load() {
		spare = firstSpare
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent + 100*spare/max(int(live[0].Value.Uint64()), leastLive))
	runtime.AddCleanup(new(*byte), paceCollector, min(2*spare, usualSpare))
}
