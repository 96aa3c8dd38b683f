package synth

import "math"

// pose is a figure's joint angles, in radians. A limb at 0 hangs straight down, and
// a positive angle swings it to the right, which is forwards in a side view.
type pose struct {
	facingUs bool
	lean     float64 // of the torso, from upright
	lift     float64 // of the lower foot above the ground, in figure heights
	// The far limb comes first, or the left one when the figure faces us.
	arms, legs [2]joints
}

// joints is the angle of a limb's upper half, and the further bend at its elbow or knee.
type joints struct{ swing, bend float64 }

// motion is one action. The numbers in the poses below were chosen to look right.
type motion struct {
	cycles float64 // a second
	speed  float64 // scene heights a second
	// pose takes the phase in radians, and a factor near 1 on the size of the movement.
	pose func(phase, vigour float64) pose
}

var motions = map[string]motion{
	"walk": {cycles: 0.85, speed: 0.27, pose: walk},
	"run":  {cycles: 1.35, speed: 0.43, pose: run},
	"jump": {cycles: 1.4, pose: jump},
	"wave": {cycles: 0.9, pose: wave},
	"jack": {cycles: 0.95, pose: jack},
	"bend": {cycles: 0.5, pose: bend},
}

// rise goes smoothly from 0 to 1 and back in one cycle.
func rise(phase float64) float64 { return (1 - math.Cos(phase)) / 2 }

func walk(phase, vigour float64) pose {
	p := pose{lean: 0.04}
	for side := range 2 {
		own := phase + float64(side)*math.Pi
		swing := vigour * math.Sin(own)
		// The knee bends while the leg comes forward, and the arm swings against the leg.
		p.legs[side] = joints{0.08 + 0.36*swing, -0.08 - 0.8*math.Pow(1-rise(own+0.5), 3)}
		p.arms[side] = joints{-0.38 * swing, 0.3 - 0.15*swing}
	}
	return p
}

func run(phase, vigour float64) pose {
	p := pose{lean: 0.22, lift: 0.05 * rise(2*phase)}
	for side := range 2 {
		own := phase + float64(side)*math.Pi
		swing := vigour * math.Sin(own)
		p.legs[side] = joints{0.25 + 0.6*swing, -0.3 - 1.5*math.Pow(1-rise(own+0.5), 2)}
		p.arms[side] = joints{-0.2 - 0.7*swing, 1.55}
	}
	return p
}

func jump(phase, vigour float64) pose {
	height := vigour * math.Sin(phase)
	crouch := max(0, -height)
	leg := joints{0.65 * crouch, -1.2 * crouch}
	arm := joints{0.1 - 0.45*crouch, 0.35}
	return pose{lean: 0.3 * crouch, lift: 0.16 * max(0, height), legs: [2]joints{leg, leg}, arms: [2]joints{arm, arm}}
}

func wave(phase, vigour float64) pose {
	swing := vigour * math.Sin(phase)
	return pose{
		facingUs: true,
		arms:     [2]joints{{-0.14, 0.06}, {2.0 + 0.55*swing, 0.55 + 0.45*swing}},
		legs:     [2]joints{{-0.05, 0.03}, {0.05, -0.03}},
	}
}

func jack(phase, vigour float64) pose {
	open := vigour * rise(phase)
	arm, leg := joints{0.2 + 2.3*open, 0.1 + 0.35*open}, joints{0.03 + 0.33*open, -0.03}
	return pose{
		facingUs: true,
		lift:     0.06 * rise(2*phase),
		arms:     [2]joints{{-arm.swing, -arm.bend}, arm},
		legs:     [2]joints{{-leg.swing, -leg.bend}, leg},
	}
}

func bend(phase, vigour float64) pose {
	depth := vigour * rise(phase)
	leg := joints{0.35 * depth, -0.35 * depth}
	return pose{
		lean: 1.55 * depth,
		legs: [2]joints{leg, leg},
		arms: [2]joints{{0.05 * depth, 0.15}, {0.3 * depth, 0.15}},
	}
}
