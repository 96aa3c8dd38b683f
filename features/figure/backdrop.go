package figure

import (
	"image"
	"math"

	"example.com/kinema/features/plane"
)

const (
	// faintest is the least difference in grey levels that counts. Compression
	// artefacts in a clean picture stay under it.
	faintest = 8
	// noiseMargin multiplies the median difference: about four standard deviations.
	noiseMargin = 6
	// reliefReach is how far, in cells, the camera may stray from the backdrop's view.
	reliefReach = 2
	// edgeShare is the share of cells, those of most relief, on which shake is measured.
	edgeShare = 0.2
	// shakenShare picks the edge at which shake is read. Edges that lie along the shake show none.
	shakenShare = 0.75
	// shakeMargin multiplies the shake read there to cover nearly all edges.
	shakeMargin = 2
	// shakeUnit is the shake that changes a cell by its whole relief.
	shakeUnit = 64
	// probeStep spaces the cells from which exposure, noise and shake are estimated.
	probeStep = 4
)

// backdrop is a picture with which others of the same scene are compared,
// allowing for exposure, noise and camera shake.
type backdrop struct {
	plane.Bytes
	relief []uint8 // how much each cell would change if the camera strayed
	probes []int   // a sparse lattice of cells
	edges  []int   // the probes of most relief

	landmarks []image.Point // the cells by which the camera is followed
}

func newBackdrop(picture plane.Bytes) *backdrop {
	relief := reliefOf(picture)
	b := &backdrop{Bytes: picture, relief: relief.Pix, landmarks: landmarksOf(relief)}
	var reliefs histogram
	for y := 0; y < picture.H; y += probeStep {
		// Mirrored pairs, so that left and right are treated alike.
		for x := y / probeStep % probeStep; x < (picture.W+1)/2; x += probeStep {
			for _, i := range [...]int{y*picture.W + x, (y+1)*picture.W - 1 - x} {
				b.probes = append(b.probes, i)
				reliefs.add(b.relief[i], 1)
			}
		}
	}
	least := max(faintest, reliefs.quantile(1-edgeShare))
	for _, i := range b.probes {
		if int(b.relief[i]) >= least {
			b.edges = append(b.edges, i)
		}
	}
	return b
}

// reliefOf returns each cell's greatest difference from those within reliefReach in its row and column.
func reliefOf(picture plane.Bytes) plane.Bytes {
	relief := plane.New[uint8](picture.W, picture.H)
	widen := func(dst, a, b []uint8) {
		for x := range min(len(dst), len(a), len(b)) {
			dst[x] = uint8(max(int(dst[x]), distance(a[x], b[x])))
		}
	}
	for y := range picture.H {
		dst, row := relief.Row(y), picture.Row(y)
		for step := 1; step <= min(reliefReach, picture.W); step++ {
			widen(dst, row, row[step:])
			widen(dst[step:], row, row[step:])
			widen(dst, row, picture.Row(max(y-step, 0)))
			widen(dst, row, picture.Row(min(y+step, picture.H-1)))
		}
	}
	return relief
}

// exposed is a picture and how its grey levels relate to a backdrop's.
type exposed struct {
	plane.Bytes
	tone  [256]uint8 // what each of the backdrop's levels has become
	noise int        // the median error of tone
}

// expose fits a straight line from the backdrop's grey levels to the picture's,
// by least squares and then again without the outliers.
func (b *backdrop) expose(picture plane.Bytes) exposed {
	const fits = 2
	var tone [256]uint8
	var noise int
	limit := math.MaxUint8
	for range fits {
		var n, sx, sy, sxx, sxy int64
		for _, i := range b.probes {
			if distance(picture.Pix[i], tone[b.Pix[i]]) <= limit {
				x, y := int64(b.Pix[i]), int64(picture.Pix[i])
				n, sx, sy, sxx, sxy = n+1, sx+x, sy+y, sxx+x*x, sxy+x*y
			}
		}
		// One level of variance on both sides gives a flat backdrop a gain of 1.
		gain := float64(n*sxy-sx*sy+n*n) / float64(n*sxx-sx*sx+n*n)
		offset := (float64(sy) - gain*float64(sx)) / float64(n)
		for level := range tone {
			tone[level] = uint8(max(0, min(math.MaxUint8, int(gain*float64(level)+offset+0.5))))
		}
		var errors histogram
		for _, i := range b.probes {
			errors.add(uint8(distance(picture.Pix[i], tone[b.Pix[i]])), 1)
		}
		noise = errors.quantile(0.5)
		limit = max(faintest, noiseMargin*noise/2)
	}
	return exposed{picture, tone, noise}
}

// subtract sets dst to each cell's difference from the backdrop, or to 0 where
// exposure, noise and shake explain it.
func (b *backdrop) subtract(dst *plane.Bytes, picture exposed) {
	tone := &picture.tone
	var shakes histogram
	for _, i := range b.edges {
		change := distance(picture.Pix[i], tone[b.Pix[i]])
		shakes.add(uint8(min(shakeUnit, shakeUnit*change/int(b.relief[i]))), 1)
	}
	shake := min(shakeUnit, shakeMargin*shakes.quantile(shakenShare))
	floor := max(faintest, noiseMargin*picture.noise)

	dst.Resize(b.W, b.H)
	out, levels, relief := dst.Pix[:len(picture.Pix)], b.Pix[:len(picture.Pix)], b.relief[:len(picture.Pix)]
	for i, level := range picture.Pix {
		change := distance(level, tone[levels[i]])
		if change < floor || change < floor/2+shake*int(relief[i])/shakeUnit {
			change = 0
		}
		out[i] = uint8(change)
	}
}
