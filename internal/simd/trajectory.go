package simd

import (
	"math"
	"slices"
)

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

// A packed cell is four histograms in one cache line, in [PackedCell] words that are kept in float32s. Histogram k is
// in the upper halves of the words from k·[Octants] on, and histogram k+2 in the lower halves. A half holds a bin times
// packedScale, whose exponent then fits in 5 bits and leaves 11 for the rest: it is right to one part in 4,096.
const (
	PackedCell  = 2 * Octants
	packedScale = 0x1p-120
	packedLimit = 1 << 24
	packedShift = 12 // the bits of a float32 that are lost
)

// PackCells adds up four rows of cells, which start stride apart in src, and packs the sums into dst. A cell of src is
// four histograms. Each sum has floor added, which is at least 1/64, and is held to 2²⁴.
func PackCells(dst, src []float32, stride int, floor float32) {
	needRuns(len(dst))
	need(span(4, 2*len(dst), stride), src)
	packCells[active](dst, src, stride, floor)
}

var packCells = forms(packCellsGo)

func packCellsGo(dst, src []float32, stride int, floor float32) {
	half := func(i int) uint32 {
		sum := (src[i] + src[i+stride]) + (src[i+2*stride] + src[i+3*stride]) + floor
		if !(sum < packedLimit) {
			sum = packedLimit
		}
		return (math.Float32bits(sum*packedScale) + 1<<(packedShift-1)) >> packedShift
	}
	for i := range dst {
		at := i + i/PackedCell*PackedCell
		dst[i] = math.Float32frombits(half(at)<<16 | half(at+PackedCell))
	}
}

// RootShares averages normalised patches. A patch is one histogram in each of four packed cells: those numbered start,
// start+down, start+across and start+across+down, for each of starts. Each bin is divided by the patch's total, and has its
// square root taken. dst holds four histograms of 8 bins, or four of 9 if ninths has a bin for each cell and is not nil.
func RootShares(dst, cells []float32, histogram int, ninths []float32, starts []int, across, down int) {
	bins, count := Octants, len(cells)/PackedCell
	if ninths != nil {
		bins, count = Octants+1, min(count, len(ninths))
	}
	if len(dst) != 4*bins || len(starts) == 0 || uint(histogram) > 3 || across < 0 || down < 0 ||
		slices.Min(starts) < 0 || slices.Max(starts) >= count-across-down {
		panic("simd: bad patch")
	}
	rootShares[active](dst, cells[histogram%2*Octants:], histogram/2*16, ninths, starts, across, down)
}

var rootShares = forms(rootSharesGo)

func rootSharesGo(dst, words []float32, shift int, ninths []float32, starts []int, across, down int) {
	bins := len(dst) / 4
	clear(dst)
	for _, start := range starts {
		var patch [4 * (Octants + 1)]float32
		var total float32
		for c, cell := range [4]int{start, start + down, start + across, start + across + down} {
			for k, word := range words[cell*PackedCell:][:Octants] {
				patch[c*bins+k] = math.Float32frombits(math.Float32bits(word) << shift >> 16 << packedShift)
				total += patch[c*bins+k]
			}
			if bins > Octants {
				patch[c*bins+Octants] = ninths[cell] * packedScale
				total += patch[c*bins+Octants]
			}
		}
		share := 1 / (total * float32(len(starts)*len(starts)))
		for i, v := range patch[:len(dst)] {
			dst[i] += float32(math.Sqrt(float64(v * share)))
		}
	}
}
