package sift

import (
	"math"
	"slices"
	"sync"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// Patches keep one size, and the image is resized for each scale. Gradients are first summed in
// small square blocks, in which cells, patches and steps are then measured.
const (
	blockPixels = 2
	cellBlocks  = 2
	patchBlocks = cellsAcross * cellBlocks
	// margin is how many blocks a cell reaches into its neighbours, and so beyond the image.
	margin = cellBlocks / 2

	// firstZoom enlarges the image for the first scale, since fine texture tells scenes apart.
	firstZoom = math.Sqrt2
	// leastSide is the short side to which a thumbnail is enlarged, so that it gives a few hundred patches.
	leastSide = 64
	// mostPixels bounds the first scale, and so time and memory, whatever the image's size and shape.
	mostPixels = 1 << 23
)

var (
	// smoothing takes out pixel noise and little else.
	smoothing  = plane.Gaussian(0.6)
	difference = []float32{-0.5, 0, 0.5}
	unchanged  = []float32{1}
	// tent shares each block between the two nearest cells along an axis.
	tent = []float32{1. / 8, 3. / 8, 3. / 8, 1. / 8}
)

type describer struct {
	Options
	emit func(matrix.Dense)
}

func (d describer) Add(f video.Frame) {
	if !slices.ContainsFunc(f.Image.Pix, func(level uint8) bool { return level != f.Image.Pix[0] }) {
		return
	}
	l := levels.Get().(*level)
	defer levels.Put(l)
	w, h := float64(f.Image.W), float64(f.Image.H)
	zoom := min(max(firstZoom, leastSide/min(w, h)), math.Sqrt(mostPixels/(w*h)))
	for scale := range d.Scales {
		across, down := int(math.Round(w*zoom/blockPixels)), int(math.Round(h*zoom/blockPixels))
		if scale > 0 && min(across, down) < patchBlocks {
			break
		}
		// A sliver is squeezed until it holds one line of patches.
		const longest = mostPixels / (patchBlocks * blockPixels * blockPixels)
		l.across, l.down = min(max(across, patchBlocks), longest), min(max(down, patchBlocks), longest)
		l.findCells(f.Image)
		l.sample(d)
		zoom /= math.Sqrt2
	}
}

func (describer) Close() {}

// level is the working memory for one scale.
type level struct {
	across, down  int // in blocks
	resampler     plane.Resampler
	filter        plane.Filter
	image, dx, dy plane.Floats
	// cells holds, for every block, the bins of the cell whose top left corner it is.
	cells      plane.Floats
	line, rows plane.Floats
}

var levels = sync.Pool{New: func() any { return new(level) }}

func (l *level) findCells(image plane.Bytes) {
	l.resampler.Bytes(&l.image, l.across*blockPixels, l.down*blockPixels, image, image.Bounds())
	l.filter.Apply(&l.image, l.image, smoothing, smoothing)
	l.filter.Apply(&l.dx, l.image, difference, unchanged)
	l.filter.Apply(&l.dy, l.image, unchanged, difference)

	l.cells.Resize((l.across+2*margin)*bins, l.down+2*margin)
	clear(l.cells.Pix)
	for y := range l.down {
		strip := y * blockPixels * l.image.W
		simd.Directions(l.cells.Row(margin + y)[margin*bins:], bins, l.dx.Pix[strip:], l.dy.Pix[strip:],
			l.image.W, blockPixels, 1.0/(blockPixels*blockPixels))
	}
	// Each line of blocks is replaced by a line of cells, which depends only on it and those below.
	l.line.Resize(l.cells.W, 1)
	for y := range l.down - cellBlocks + 1 {
		simd.Filter(l.line.Pix, l.cells.Pix[y*l.cells.W:], l.cells.W, tent)
		simd.Filter(l.cells.Row(y)[:(l.across-cellBlocks+1)*bins], l.line.Pix, bins, tent)
	}
}

// sample emits the patches of a grid that is centred on the image, a line at a time.
func (l *level) sample(d describer) {
	spareX, spareY := l.across-patchBlocks, l.down-patchBlocks
	scale := float32(math.Log2(patchBlocks / math.Sqrt(float64(l.across*l.down))))
	l.rows.Resize(Width, spareX/d.Step+1)
	var p patch
	for line := range spareY/d.Step + 1 {
		top := spareY%d.Step/2 + line*d.Step
		for i := range l.rows.H {
			left, row := spareX%d.Step/2+i*d.Step, l.rows.Row(i)
			row[X], row[Y] = float32(left+patchBlocks/2)/float32(l.across), float32(top+patchBlocks/2)/float32(l.down)
			row[Scale] = scale
			for y := range cellsAcross {
				cells := l.cells.Row(top + y*cellBlocks)[left*bins:]
				for x := range cellsAcross {
					cell := [bins]float32(cells[x*cellBlocks*bins:]) // a value, which is copied without a call
					*(*[bins]float32)(p[(y*cellsAcross+x)*bins:]) = cell
				}
			}
			p.describe(row[Descriptor:], d.KeepSides)
		}
		d.emit(matrix.Dense{Rows: l.rows.H, Cols: Width, Data: l.rows.Pix})
	}
}
