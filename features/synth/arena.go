package synth

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/kinema/features/video"
)

// Behaviours lists what two animals can do: one runs after the other, they circle each other, or they rest apart and groom.
var Behaviours = []string{"chase", "circle", "rest"}

// An animal's proportions, in scene heights.
const (
	bodyLength, bodyRadius   = 0.09, 0.042
	snoutLength, snoutRadius = 0.05, 0.025
	tailLength, tailRadius   = 0.12, 0.008
)

// Arena describes a synthetic clip of two animals seen from above, as in a laboratory. It has a zero [Clip]'s size, rate and length.
type Arena struct {
	// Behaviour is one of [Behaviours].
	Behaviour string
	// Pair seeds the animals' shades, pace and places, and the floor.
	Pair int
}

// Frames renders the clip in memory. The only error is an unknown behaviour.
func (a Arena) Frames() video.Stream {
	if err := a.check(); err != nil {
		return func(yield func(video.Frame, error) bool) { yield(video.Frame{}, err) }
	}
	c := Clip{Action: a.Behaviour, Person: a.Pair, Mirror: a.Pair%2 == 0, W: defaultW, H: defaultH, FPS: defaultFPS, Seconds: defaultSeconds}
	return c.film(a.animals(), math.Inf(1)) // a floor has no horizon
}

// Save encodes the clip with [video.Write].
func (a Arena) Save(ctx context.Context, path string) error {
	if err := a.check(); err != nil {
		return err
	}
	return save(ctx, path, defaultFPS, a.Frames())
}

func (a Arena) check() error {
	if !slices.Contains(Behaviours, a.Behaviour) {
		return fmt.Errorf("no synthetic behaviour is called %q: choose from %s", a.Behaviour, strings.Join(Behaviours, ", "))
	}
	return nil
}

// animals returns both animals' limbs at any time. They keep to a ring, whose numbers were chosen to look right.
func (a Arena) animals() func(t float64) []limb {
	look, manner := random("coats", a.Pair), random(a.Behaviour, a.Pair)
	coats, pace := [2]float64{between(look, 35, 70), between(look, 35, 70)}, between(look, 0.85, 1.15)
	centre, start := point{between(manner, -0.2, 0.2), between(manner, -0.05, 0.05)}, between(manner, 0, 2*math.Pi)
	// In radians: how fast they go round, how far the second is behind, and how far they swing their heads.
	var radius, speed, behind, nod float64
	switch a.Behaviour {
	case "chase":
		radius, speed, behind, nod = 0.36, 2, between(manner, 1, 1.3), 0.1
	case "circle":
		radius, speed, behind, nod = 0.16, 2.2, math.Pi, 0.1
	case "rest":
		radius, speed, behind, nod = 0.32, 0, between(manner, 2.4, math.Pi), 0.8
	}
	return func(t float64) (limbs []limb) {
		for i, grey := range coats {
			angle := start + pace*speed*t - behind*float64(i)
			heading, swing := angle+math.Pi/2, math.Sin(2*math.Pi*2*pace*t+start+float64(i))
			middle := centre.reach(angle, radius)
			rump, neck := middle.reach(heading, -bodyLength/2), middle.reach(heading, bodyLength/2)
			limbs = append(limbs,
				limb{rump, rump.reach(heading-0.3*swing, -tailLength), tailRadius, grey + 40},
				limb{rump, neck, bodyRadius, grey},
				limb{neck, neck.reach(heading+nod*swing, snoutLength), snoutRadius, grey})
		}
		return limbs
	}
}
