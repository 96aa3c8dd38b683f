// Package flow estimates dense optical flow. [Dense] follows a sequence of whole frames, well enough
// to track with. [LucasKanade] gives a smoother, rougher field between two small cut-outs.
//
// Dense works down a pyramid, matching each level's local contrast so that changes of lighting matter little.
// At a level, every pixel first borrows a neighbour's flow if that matches better, which sharpens the
// motion boundaries that the level above blurred. A few rounds of TV-L1 follow: warp the second image,
// linearise the mismatch, take some primal-dual steps with smoothing that weakens across edges, and filter
// by the median. Every stage treats all pixels alike, so all of it runs on vectors.
//
// Motion of up to about an eighth of the image's short side is found. A part that moves
// further than its own width, against its surroundings, may be given their flow.
package flow

import "example.com/kinema/features/plane"

// Field is a displacement for every pixel: what lies at (x, y) in the first
// image lies at (x+U, y+V) in the second.
type Field struct {
	U, V plane.Floats
}
