// Package synth renders synthetic clips of a jointed figure acting in front of a
// still background, for demonstrations and tests. A clip depends on its fields
// alone, and the figure's true box is known at every moment. An [Arena] shows two animals from above.
package synth

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
)

// Actions lists what a figure can do. Only walk and run travel.
var Actions = []string{"walk", "run", "jump", "wave", "jack", "bend"}

const (
	defaultW, defaultH = 160, 120
	defaultFPS         = 25
	defaultSeconds     = 2

	// maxSide and maxFrames turn a slip of the pen into an error, not a full memory.
	maxSide   = 8192
	maxFrames = 1 << 30
)

// Clip describes one synthetic clip. The size and frame rate change how the scene
// is sampled, not the scene; a frame that is not 4:3 shows more background.
type Clip struct {
	// Action is one of [Actions]. Empty means walk.
	Action string
	// Person seeds the figure's build, shades, pace and position, and the background.
	Person int
	// Mirror flips the scene, so that the figure faces left.
	Mirror bool
	// W and H are the frame's size in pixels. 0 means 160 and 120.
	W, H int
	// FPS is the frame rate. 0 means 25.
	FPS float64
	// Seconds is the length. 0 means 2, for which a travelling figure stays wholly
	// in view; in a longer clip it goes on and leaves.
	Seconds float64
}

// filled returns the clip with its defaults filled in, and checks it.
func (c Clip) filled() (Clip, error) {
	c.Action = cmp.Or(c.Action, Actions[0])
	c.W, c.H = cmp.Or(c.W, defaultW), cmp.Or(c.H, defaultH)
	c.FPS, c.Seconds = cmp.Or(c.FPS, defaultFPS), cmp.Or(c.Seconds, defaultSeconds)
	switch {
	case !slices.Contains(Actions, c.Action):
		return c, fmt.Errorf("no synthetic action is called %q: choose from %s", c.Action, strings.Join(Actions, ", "))
	case min(c.W, c.H) < 1 || max(c.W, c.H) > maxSide:
		return c, fmt.Errorf("a synthetic clip's sides must be 1 to %d pixels, not %d×%d", maxSide, c.W, c.H)
	case !(c.FPS > 0 && c.Seconds > 0 && c.FPS*c.Seconds <= maxFrames):
		return c, fmt.Errorf("a synthetic clip cannot last %v s at %v frames a second", c.Seconds, c.FPS)
	}
	return c, nil
}

// Frames renders the clip in memory. The only error is a field out of range.
func (c Clip) Frames() video.Stream {
	return func(yield func(video.Frame, error) bool) {
		c, err := c.filled()
		if err != nil {
			yield(video.Frame{}, err)
			return
		}
		c.film(newActor(c).limbs, horizon)(yield)
	}
}

// film renders the limbs that are in the scene at each time, with the floor beginning at a height.
func (c Clip) film(limbs func(t float64) []limb, horizon float64) video.Stream {
	return func(yield func(video.Frame, error) bool) {
		view := newCamera(c)
		background := view.background(c.Person, horizon)
		sensor := random("noise "+c.Action, c.Person)
		for i := range max(1, int(math.Round(c.FPS*c.Seconds))) {
			t := float64(i) / c.FPS
			picture := plane.Bytes{W: c.W, H: c.H, Pix: slices.Clone(background.Pix)}
			for _, part := range limbs(t) {
				paint(picture, view.project(part))
			}
			addNoise(picture, sensor)
			if !yield(video.Frame{Index: i, Time: t, Image: picture, SourceW: c.W, SourceH: c.H}, nil) {
				return
			}
		}
	}
}

// Box returns the figure's tight box at t seconds, in pixels and cut to the frame,
// and whether any of that box is in view. An invalid clip has nothing in view.
func (c Clip) Box(t float64) (plane.Rect, bool) {
	c, err := c.filled()
	if err != nil {
		return plane.Rect{}, false
	}
	view := newCamera(c)
	low, high := point{math.Inf(1), math.Inf(1)}, point{math.Inf(-1), math.Inf(-1)}
	for _, part := range newActor(c).limbs(t) {
		from, to := view.project(part).bounds()
		low, high = low.min(from), high.max(to)
	}
	low, high = low.max(point{}), high.min(point{float64(c.W), float64(c.H)})
	if !(low.x < high.x && low.y < high.y) {
		return plane.Rect{}, false
	}
	return plane.Rect{X: float32(low.x), Y: float32(low.y), W: float32(high.x - low.x), H: float32(high.y - low.y)}, true
}

// Save encodes the clip with [video.Write].
func (c Clip) Save(ctx context.Context, path string) error {
	c, err := c.filled()
	if err != nil {
		return err
	}
	return save(ctx, path, c.FPS, c.Frames())
}

func save(ctx context.Context, path string, fps float64, frames video.Stream) error {
	return video.Write(ctx, path, fps, func(yield func(plane.Bytes) bool) {
		for frame, err := range frames {
			if err != nil || !yield(frame.Image) {
				return
			}
		}
	})
}
