package simd

import "math"

// A Cell holds what the TV-L1 flow solver knows of one [Run] of pixels, side by side so that
// the solver reads memory as one stream. [Couple] and [Linearise] fill it, and [Relax] uses it.
type Cell = [cellParts][Run]float32

// The parts of a Cell.
const (
	// The brightness error at flow (u, v) is slopeX·u + slopeY·v + offset.
	cellSlopeX = iota
	cellSlopeY
	cellOffset
	// The links to the right and downwards pull on the flow with at most these strengths.
	cellRight
	cellDown
	// Their present pulls on u, and then on v: the dual variables.
	cellPullRight
	cellPullDown
	cellParts = cellPullRight + 4
)

// Couple sets the strength of each pixel's links to the right and downwards, and zeroes their pulls.
// Across a step of d in image, the strength is least + extra/(1 + (d/edge)²), or 0 if d is NaN.
func Couple(cells []Cell, image []float32, stride int, least, extra, edge float32) {
	need(span(2, len(cells)*Run+1, stride), image)
	couple[active](cells, image, stride, least, extra*edge*edge, edge*edge)
}

var couple = forms(coupleGo)

func coupleGo(cells []Cell, image []float32, stride int, least, above, below float32) {
	strength := func(d float32) float32 {
		if d != d {
			return 0
		}
		return least + above/(below+d*d)
	}
	for n := range cells {
		cell := &cells[n]
		for k := range Run {
			i := n*Run + k
			cell[cellRight][k], cell[cellDown][k] = strength(image[i+1]-image[i]), strength(image[i+stride]-image[i])
		}
		clear(cell[cellPullRight:])
	}
}

// Linearise sets each pixel's brightness error, warped − first, as a linear function of the flow near (u, v).
// The slopes are central differences of the two images' mean, so both images start one row before
// the cells and end one row after. The error is 0 for any flow where a pixel that it needs is NaN.
func Linearise(cells []Cell, first, warped []float32, stride int, u, v []float32) {
	if stride < 1 {
		panic("simd: bad window")
	}
	need(span(3, len(cells)*Run, stride), first, warped)
	need(len(cells)*Run, u, v)
	linearise[active](cells, first, warped, stride, u, v)
}

var linearise = forms(lineariseGo)

func lineariseGo(cells []Cell, first, warped []float32, stride int, u, v []float32) {
	both := func(i int) float32 { return first[i] + warped[i] }
	for i := range len(cells) * Run {
		at := i + stride
		slopeX, slopeY := (both(at+1)-both(at-1))/4, (both(at+stride)-both(at-stride))/4
		offset := warped[at] - first[at] - slopeX*u[i] - slopeY*v[i]
		if offset != offset {
			slopeX, slopeY, offset = 0, 0, 0
		}
		cell, k := &cells[i/Run], i%Run
		cell[cellSlopeX][k], cell[cellSlopeY][k], cell[cellOffset][k] = slopeX, slopeY, offset
	}
}

// pullStep is the largest step at which the pulls are stable on a square grid.
const pullStep = 0.25

// Relax takes one step of the TV-L1 solver on whole rows of stride pixels. cells starts one row early,
// and u and v end one row late; those two rows are only read.
//
// Each link's pull grows with the difference in flow across it, up to its strength. Each pixel's flow then moves
// along its slope towards zero error, by at most reach times the slope, and last by the sum of the pulls on it.
// ridge, which is positive, is added to the squared slope.
func Relax(cells []Cell, u, v []float32, stride int, reach, ridge float32) {
	needRuns(stride)
	if stride < Run || len(cells)*Run < stride {
		panic("simd: bad window")
	}
	need(len(cells)*Run, u, v)
	relax[active](cells, u, v, stride, reach, ridge)
}

var relax = forms(relaxGo)

func relaxGo(cells []Cell, u, v []float32, stride int, reach, ridge float32) {
	var leftU, leftV float32 // the pulls of the previous pixel's link to the right
	for n := range len(cells) - stride/Run {
		cell, above := &cells[n+stride/Run], &cells[n]
		us, vs := (*[Run + 1]float32)(u[n*Run:]), (*[Run + 1]float32)(v[n*Run:])
		lowerU, lowerV := (*[Run]float32)(u[n*Run+stride:]), (*[Run]float32)(v[n*Run+stride:])
		for k := range Run {
			u, v, slopeX, slopeY := us[k], vs[k], cell[cellSlopeX][k], cell[cellSlopeY][k]
			move := within((cell[cellOffset][k]+slopeX*u+slopeY*v)/(ridge+slopeX*slopeX+slopeY*slopeY), reach)
			pull := func(part, strength int, difference float32) float32 {
				p := within(cell[part][k]+pullStep*difference, cell[strength][k])
				cell[part][k] = p
				return p
			}
			rightU, downU := pull(cellPullRight, cellRight, us[k+1]-u), pull(cellPullDown, cellDown, lowerU[k]-u)
			us[k], leftU = u+(rightU-leftU+downU-above[cellPullDown][k]-move*slopeX), rightU
			rightV, downV := pull(cellPullRight+2, cellRight, vs[k+1]-v), pull(cellPullDown+2, cellDown, lowerV[k]-v)
			vs[k], leftV = v+(rightV-leftV+downV-above[cellPullDown+2][k]-move*slopeY), rightV
		}
	}
}

// within limits the size of x. The bits of sizes are in their order, and comparing those needs no branch.
func within(x, size float32) float32 {
	const sign = 1 << 31
	bits := math.Float32bits(x)
	return math.Float32frombits(bits&sign | min(bits&^sign, math.Float32bits(size)))
}
