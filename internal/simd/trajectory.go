package simd

import "math"

// Octants is the number of directions in a histogram of [Directions].
const Octants = 8

// Directions makes a histogram for each side×side block in a strip of vectors
// (x, y), which is side rows of width values. side is even and divides width.
// Block b's histogram is written at dst[b·stride:].
//
// Bin k stands for k eighths of a turn from the x axis towards the y axis. Each
// vector is written as a sum of its two nearest directions, whose lengths, times
// gain, go to their bins. That needs no angle and no square root.
func Directions(dst []float32, stride int, x, y []float32, width, side int, gain float32) {
	if side < 2 || side%2 != 0 || width < side || width%side != 0 {
		panic("simd: bad blocks")
	}
	need(span(width/side, Octants, stride), dst)
	need(side*width, x, y)
	directions[active](dst, stride, x, y, width, side, gain, wedges[:])
}

// wedges holds rows a, b, c and d: bin k gets min(a·x + b·y, c·x + d·y) where that is positive.
var wedges = [4 * Octants]float32{
	1, math.Sqrt2, 1, -math.Sqrt2, -1, -math.Sqrt2, 1, math.Sqrt2,
	1, 0, 1, 0, 1, 0, -1, 0,
	1, 0, -1, 0, -1, 0, -1, 0,
	-1, math.Sqrt2, 1, math.Sqrt2, -1, -math.Sqrt2, -1, -math.Sqrt2,
}

var directions = forms(directionsGo)

func directionsGo(dst []float32, stride int, x, y []float32, width, side int, gain float32, _ []float32) {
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
		for c, cell := range cells {
			for k, v := range src[cell:][:bins] {
				dst[c*bins+k] += float32(math.Sqrt(float64((v+floor)/total))) / float32(len(starts))
			}
		}
	}
}
