package synth

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
)

// A person's proportions, in figure heights.
const (
	thighLength, shinLength, footLength = 0.245, 0.235, 0.075
	upperArmLength, forearmLength       = 0.17, 0.2
	torsoLength, neckLength, headLength = 0.31, 0.11, 0.025
	halfShoulders, halfHips             = 0.095, 0.045 // seen from the front

	thighRadius, shinRadius, footRadius = 0.05, 0.036, 0.023
	upperArmRadius, forearmRadius       = 0.032, 0.026
	torsoRadius, neckRadius, headRadius = 0.074, 0.028, 0.058

	// farShade brings the far limbs' grey this much nearer to the background's,
	// so that crossing limbs can be told apart.
	farShade = 0.25
)

// actor is one person doing one action. The scene is 1 high and 4/3 wide, with its
// origin in the middle and y growing downwards.
type actor struct {
	motion
	height, girth         float64 // in scene heights; as a factor on the radii
	shirt, trousers, skin float64 // grey levels
	start                 point   // the ground under the hips at time 0
	phase, vigour         float64
}

// random returns a stream that depends only on its purpose and the person.
func random(purpose string, person int) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(purpose))
	return rand.New(rand.NewPCG(hash.Sum64(), uint64(person)))
}

func between(r *rand.Rand, low, high float64) float64 { return low + (high-low)*r.Float64() }

func newActor(c Clip) actor {
	// A person looks the same in every action, but does each in a way of their own.
	look, manner := random("look", c.Person), random(c.Action, c.Person)
	a := actor{
		motion:   motions[c.Action],
		height:   between(look, 0.45, 0.55),
		girth:    between(look, 0.9, 1.15),
		shirt:    between(look, 45, 85),
		trousers: between(look, 25, 60),
		skin:     between(look, 60, 95),
		phase:    between(manner, 0, 2*math.Pi),
		vigour:   between(manner, 0.88, 1.1),
	}
	pace := between(look, 0.9, 1.1)
	a.cycles *= pace
	a.speed *= pace
	// The less a figure travels, the further from the middle it can be and stay in view.
	travel := a.speed * defaultSeconds
	leeway := 0.2 * (1 - travel)
	a.start = point{between(manner, -leeway, leeway) - travel/2, between(manner, 0.29, 0.37)}
	return a
}

// limbs returns the figure's parts at t seconds in scene units, furthest first.
func (a actor) limbs(t float64) []limb {
	p := a.pose(a.phase+2*math.Pi*a.cycles*t, a.vigour)
	var hips point
	neck := hips.reach(math.Pi-p.lean, torsoLength)
	head := neck.reach(math.Pi-p.lean, neckLength)

	parts := a.leg(p, 0)
	parts = append(parts, a.leg(p, 1)...)
	ground := math.Inf(-1)
	for _, part := range parts {
		_, high := part.bounds()
		ground = max(ground, high.y)
	}
	parts = append(parts, a.arm(p, 0, neck)...)
	chest := neck.reach(-p.lean, torsoRadius/2)
	torso := limb{hips, chest, torsoRadius * a.girth, a.shirt}
	if p.facingUs {
		torso.radius *= 1.2 // a chest is wider than it is deep
	}
	parts = append(parts,
		limb{neck, head, neckRadius, a.skin},
		torso,
		limb{head, head.reach(math.Pi-p.lean, headLength), headRadius, a.skin})
	parts = append(parts, a.arm(p, 1, neck)...)

	place := point{a.start.x + a.speed*t, a.start.y - (ground+p.lift)*a.height}
	for i, part := range parts {
		parts[i] = part.moved(point{a.height, a.height}, place)
	}
	return parts
}

func (a actor) leg(p pose, side int) []limb {
	angles, shade := p.legs[side], p.shade(side, a.trousers)
	hip := point{p.outwards(side) * halfHips, 0}
	knee := hip.reach(angles.swing, thighLength)
	ankle := knee.reach(angles.swing+angles.bend, shinLength)
	// A foot stays flat until its shin trails far behind.
	toe := ankle.reach(math.Pi/2+min(0, angles.swing+angles.bend+0.3), footLength)
	if p.facingUs {
		toe = ankle.reach(p.outwards(side), footLength/2)
	}
	return []limb{
		{hip, knee, thighRadius * a.girth, shade},
		{knee, ankle, shinRadius * a.girth, shade},
		{ankle.reach(0, shinRadius-footRadius), toe.reach(0, shinRadius-footRadius), footRadius, shade},
	}
}

func (a actor) arm(p pose, side int, neck point) []limb {
	angles := p.arms[side]
	shoulder := neck.reach(-p.lean, upperArmRadius/2)
	shoulder.x += p.outwards(side) * halfShoulders
	elbow := shoulder.reach(angles.swing, upperArmLength)
	hand := elbow.reach(angles.swing+angles.bend, forearmLength)
	return []limb{
		{shoulder, elbow, upperArmRadius * a.girth, p.shade(side, 0.7*a.shirt)},
		{elbow, hand, forearmRadius * a.girth, p.shade(side, a.skin)},
	}
}

// outwards is the direction in x from the spine to a side's hip and shoulder.
func (p pose) outwards(side int) float64 {
	if !p.facingUs {
		return 0
	}
	return float64(2*side - 1)
}

func (p pose) shade(side int, grey float64) float64 {
	if p.facingUs || side == 1 {
		return grey
	}
	return grey + farShade*(wallGrey-grey)
}
