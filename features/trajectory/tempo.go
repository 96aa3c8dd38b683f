package trajectory

import (
	"math"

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

// schedule says which tempos take each frame.
type schedule struct {
	taken    [len(tempos)]float64 // the time of each one's last frame
	previous float64              // and of the clip's
	started  bool
}

func (s *schedule) next(time float64) (due [len(tempos)]bool) {
	early := earliness * (time - s.previous)
	for i, t := range tempos {
		// The first tempo is the one that the clip is read at.
		if due[i] = i == 0 || !s.started || time+early >= s.taken[i]+1/t.rate; due[i] {
			s.taken[i] = time
		}
	}
	s.previous, s.started = time, true
	return due
}

// clip hands the describer of each tempo the frames that are due to it. The papers' setting has only the first.
type clip struct {
	describers []*describer
	schedule   schedule
	pyramid    pyramid
}

func (c *clip) Add(f video.Frame) {
	due := c.schedule.next(f.Time)
	if len(f.Image.Pix) == 0 {
		return
	}
	c.pyramid.see(f.Image)
	for i, d := range c.describers {
		if due[i] {
			d.add(f, &c.pyramid)
		}
	}
}

func (c *clip) Close() {
	for _, d := range c.describers {
		d.close()
	}
}
