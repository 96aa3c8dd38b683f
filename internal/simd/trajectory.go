package simd

import "math"

// Octants is the number of directions in a histogram of [Directions].
const Octants = 8

// Directions makes a histogram for each side×side block in a strip of vectors
// (x, y), which is side rows of width values. side is 2 or 4, and divides width.
// Block b's histogram is written at dst[b·stride:].
//
// Bin k stands for k eighths of a turn from the x axis towards the y axis. Each
// vector is written as a sum of its two nearest directions, whose lengths, times
// gain, go to their bins. That needs no angle and no square root.
func Directions(dst []float32, stride int, x, y []float32, width, side int, gain float32) {
	if (side != 2 && side != 4) || width < side || width%side != 0 {
		panic("simd: bad blocks")
	}
	need(span(width/side, Octants, stride), dst)
	need(side*width, x, y)
	if width < lanes[active] {
		directionsGo(dst, stride, x, y, width, side, gain)
		return
	}
	directions[active](dst, stride, x, y, width, side, gain)
}

var directions = forms(directionsGo)

func directionsGo(dst []float32, stride int, x, y []float32, width, side int, gain float32) {
	for block := range width / side {
		var bins [Octants]float32
		for row := range side {
			for i := row*width + block*side; i < row*width+(block+1)*side; i++ {
				// Turn the vector into the first quadrant.
				along, aside, k := x[i], y[i], 0
				if aside < 0 {
					along, aside, k = -along, -aside, 4
				}
				if along < 0 {
					along, aside, k = aside, -along, k+2
				}
				diagonal := min(along, aside)
				bins[k] += along - diagonal
				bins[k+1] += math.Sqrt2 * diagonal
				bins[(k+2)%Octants] += aside - diagonal
			}
		}
		for k, sum := range bins {
			dst[block*stride+k] = gain * sum
		}
	}
}

// SplitShort sets short[i] to 1 where the vector (x[i], y[i]) is no longer than length, and
// to 0 elsewhere. longX and longY get the other vectors, and zeros for the short ones.
func SplitShort(short, longX, longY, x, y []float32, length float32) {
	need(len(short), longX, longY, x, y)
	splitShort[active](short, longX, longY, x, y, length)
}

var splitShort = forms(splitShortGo)

func splitShortGo(short, longX, longY, x, y []float32, length float32) {
	for i := range short {
		if x[i]*x[i]+y[i]*y[i] > length*length {
			short[i], longX[i], longY[i] = 0, x[i], y[i]
		} else {
			short[i], longX[i], longY[i] = 1, 0, 0
		}
	}
}

// Unproject takes from each vector (u[i], v[i]) how far a homography moves the point (x[i], y).
// h is its 3×3 matrix by rows, without the last element, which is 1.
func Unproject(u, v, x []float32, y float32, h []float32) {
	need(len(u), v, x)
	need(8, h)
	unproject[active](u, v, x, y, h)
}

var unproject = forms(unprojectGo)

func unprojectGo(u, v, x []float32, y float32, h []float32) {
	across, down, depth := h[1]*y+h[2], h[4]*y+h[5], h[7]*y+1
	for i, x := range x[:len(u)] {
		w := 1 / (h[6]*x + depth)
		u[i] -= (h[0]*x+across)*w - x
		v[i] -= (h[3]*x+down)*w - y
	}
}

// RootShares averages normalised patches. A patch is four histograms of src, at
// start, start+down, start+across and start+across+down, for each of starts. Each
// bin has floor added, which is positive, is divided by the patch's total, and has
// its square root taken. dst holds four histograms of 8 bins, or four of 9.
func RootShares(dst, src []float32, starts []int, across, down int, floor float32) {
	if (len(dst) != 4*Octants && len(dst) != 4*(Octants+1)) || len(starts) == 0 || across < 0 || down < 0 {
		panic("simd: bad patch")
	}
	for _, start := range starts {
		need(across+down+len(dst)/4, src[start:])
	}
	rootShares[active](dst, src, starts, across, down, floor)
}

var rootShares = forms(rootSharesGo)

func rootSharesGo(dst, src []float32, starts []int, across, down int, floor float32) {
	bins := len(dst) / 4
	clear(dst)
	for _, start := range starts {
		cells := [4]int{start, start + down, start + across, start + across + down}
		var total float32
		for _, cell := range cells {
			for _, v := range src[cell:][:bins] {
				total += v + floor
			}
		}
		share := 1 / (total * float32(len(starts)*len(starts)))
		for c, cell := range cells {
			sums := dst[c*bins:][:bins]
			for k, v := range src[cell:][:len(sums)] {
				sums[k] += float32(math.Sqrt(float64((v + floor) * share)))
			}
		}
	}
}
