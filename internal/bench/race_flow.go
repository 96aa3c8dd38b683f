//go:build unix

package main

import (
	"encoding/binary"
	"fmt"
	"image"
	"math"
	"os"

	"example.com/kinema/features/flow"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
)

func init() {
	enter("flow", flowRaces)
	measure("accuracy/middlebury", middlebury)
}

var qualities = [...]string{flow.Accurate: "Accurate", flow.Fast: "Fast"}

// flowRaces has Middlebury's pairs at other sizes than their own. Ours must miss the true flow by no more than the peer's.
func flowRaces(b *bench) {
	for _, size := range []image.Point{{333, 251}, {1281, 721}} {
		pairs := b.flowPairs(size)
		for quality, name := range qualities {
			var miss float64
			dense := flow.Dense{Quality: flow.Quality(quality)}
			dense.Next(pairs.first[0]) // which allocates, as the peer does before it is timed
			dense.Next(pairs.second[0])
			b.race(race{
				work: "`flow.Dense`, " + name, input: fmt.Sprintf("%d pairs of %d×%d", len(pairs.first), size.X, size.Y),
				ours: func() (c cost) {
					c, miss = pairs.run(&dense)
					return c
				},
				peer: "OpenCV DIS medium", theirs: func() float64 {
					peer := pairs.peer(b, "medium")
					if miss > peer.Quality {
						panic(fmt.Errorf("%s flow misses by %.3f pixels, and DIS by %.3f", name, miss, peer.Quality))
					}
					return peer.Seconds
				},
			})
		}
	}
}

func middlebury(b *bench) {
	pairs := b.flowPairs(image.Point{})
	header("flow", "mean end-point error")
	for quality, name := range qualities {
		_, miss := pairs.run(&flow.Dense{Quality: flow.Quality(quality)})
		row("`flow.%s` | %.3f", name, miss)
	}
	for _, peer := range [][2]string{{"DIS medium", "medium"}, {"DIS fast", "fast"}, {"Farnebäck", "farneback"}} {
		row("OpenCV %s | %.3f", peer[0], pairs.peer(b, peer[1]).Quality)
	}
}

// flowPairs is pairs of frames, and their true flow as u and v by turns.
type flowPairs struct {
	first, second []plane.Bytes
	truth         [][]float32
}

// flowPairs reads Middlebury's pairs, and brings them to a size unless that is zero.
func (b *bench) flowPairs(size image.Point) (p flowPairs) {
	for _, name := range []string{"Grove2", "Hydrangea", "RubberWhale", "Urban2"} {
		const floHeader = 12 // a tag, the width and the height
		flo := must(os.ReadFile(b.path("middlebury", name, "flow10.flo")))[floHeader:]
		truth, frames := make([]float32, len(flo)/4), b.frames(b.path("middlebury", name), video.Options{})
		must(binary.Decode(flo, binary.LittleEndian, truth))
		first, second := frames[0].Image, frames[1].Image
		if size != (image.Point{}) {
			first, second, truth = resized(first, size), resized(second, size), resizedFlow(truth, first.W, first.H, size)
		}
		p.first, p.second, p.truth = append(p.first, first), append(p.second, second), append(p.truth, truth)
	}
	return p
}

func resized(picture plane.Bytes, size image.Point) plane.Bytes {
	var values plane.Floats
	new(plane.Resampler).Bytes(&values, size.X, size.Y, picture, picture.Bounds())
	result := plane.New[uint8](size.X, size.Y)
	for i, v := range values.Pix {
		result.Pix[i] = uint8(v + 0.5)
	}
	return result
}

// resizedFlow takes the nearest vector, so that boundaries stay sharp and unknown flow stays apart.
func resizedFlow(truth []float32, w, h int, size image.Point) (result []float32) {
	for y := range size.Y {
		for x := range size.X {
			from := truth[2*((2*y+1)*h/(2*size.Y)*w+(2*x+1)*w/(2*size.X)):]
			result = append(result, from[0]*float32(size.X)/float32(w), from[1]*float32(size.Y)/float32(h))
		}
	}
	return result
}

// run times the flow to each second frame, as in a clip, where the first has been seen already. It also returns the mean error.
func (p flowPairs) run(dense *flow.Dense) (total cost, miss float64) {
	for i, truth := range p.truth {
		var field flow.Field
		dense.Next(plane.Bytes{}) // which begins a new sequence
		dense.Next(p.first[i])
		c := timed(func() { field, _ = dense.Next(p.second[i]) })
		total.cpu, total.wall = total.cpu+c.cpu, total.wall+c.wall
		miss += endPointError(field, truth) / float64(len(p.truth))
	}
	return total, miss
}

// peer does what run does, with one of OpenCV's methods.
func (p flowPairs) peer(b *bench, method string) peerResult {
	args := []string{method}
	for i, first := range p.first {
		args = append(args, b.pictures(first, p.second[i]), b.array(p.truth[i], first.H, first.W, 2))
	}
	return b.peer("dense_flow.py", args...)
}

func endPointError(field flow.Field, truth []float32) float64 {
	const unknown = 1e8 // a little below the data's own mark, which resizing scales
	var sum, count float64
	for i := range len(truth) / 2 {
		if u, v := truth[2*i], truth[2*i+1]; max(u, -u, v, -v) <= unknown {
			sum += math.Hypot(float64(field.U.Pix[i]-u), float64(field.V.Pix[i]-v))
			count++
		}
	}
	return sum / count
}
