package trajectory

import (
	"math"

	"example.com/kinema/features/encode"
	"example.com/kinema/features/video"
)

const (
	// earliness is how much of the time between frames one may come early and still be taken.
	// It is a little under a half, so that common rates do not fall on a tie.
	earliness = 0.4
	// Frames further apart or closer than these multiples of a tempo's interval are treated as being just that.
	shortestGap, longestGap = 0.5, 5
)

// A tempo is a rate at which a clip is tracked. At a slow one, slight movements stand out from the
// flow's noise and tracks span more of an action. All feed one vocabulary, so an action
// done quickly at one tempo looks like the same done slowly at another.
type tempo struct {
	rate   float64 // frames a second
	length int     // of a track, in steps
}

var tempos = [...]tempo{{usualRate, mostSteps}, {usualRate / 2, 12}, {usualRate / 3, 9}}

// steps keeps a track's duration, and its speeds, what they would be if frames came at the tempo's rate.
func (t tempo) steps(interval float64) (int, float32) {
	gap := min(max(interval*t.rate, shortestGap), longestGap)
	return min(max(int(math.Round(float64(t.length)/gap)), timeCells), mostSteps), float32(1 / gap)
}

// everyTempo hands each tempo's describer the frames that are due to it.
type everyTempo struct {
	describers [len(tempos)]encode.Describer
	taken      [len(tempos)]float64 // the time of each one's last frame
	previous   float64              // and of the clip's
	started    bool
}

func (e *everyTempo) Add(f video.Frame) {
	early := earliness * (f.Time - e.previous)
	for i, d := range e.describers {
		// The first tempo is the one that the clip is read at.
		if i == 0 || !e.started || f.Time+early >= e.taken[i]+1/tempos[i].rate {
			d.Add(f)
			e.taken[i] = f.Time
		}
	}
	e.previous, e.started = f.Time, true
}

func (e *everyTempo) Close() {
	for _, d := range e.describers {
		d.Close()
	}
}
