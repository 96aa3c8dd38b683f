package trajectory

import (
	"example.com/kinema/features/encode"
	"example.com/kinema/features/flow"
	"example.com/kinema/features/plane"
	"example.com/kinema/internal/simd"
)

const (
	// Clips are brought down to this short side and rate.
	usualSide, usualRate = 240, 30
	// A track that the clip's end cuts short is kept if it has taken one step in shortestShare.
	shortestShare = 3
	// A track moves if one of its steps is longer than leastStep, in its level's pixels.
	leastStep = 0.5
	// One still track in stillSample is kept. It is prime, so as not to keep in step with the grid.
	stillSample = 7
	// shapeParts is how many equal parts a track's shape has, however many steps it took.
	shapeParts = 10
	// appearanceSize is that of one HOG patch.
	appearanceSize = patchCells * simd.Octants
)

// The columns of a row for recognition.
const (
	xColumn = iota
	yColumn
	focusXColumn
	focusYColumn
	movingColumn
	appearanceColumn
	shapeColumn      = appearanceColumn + appearanceSize
	histogramsColumn = shapeColumn + 2*shapeParts
)

// The encoding, as chosen by cross-validation.
const (
	gaussians        = 128
	placeWeight      = 2
	appearanceWeight = 0.5
)

// recognition is the setting for telling actions apart, at one tempo.
type recognition struct {
	tempo
	sided bool
	still int // tracks so far
}

func (*recognition) newFlow() flowSource { return &sharedFlow{dense: flow.Dense{Quality: flow.Fast}} }

func recognitionLayout() encode.Layout {
	l := encode.Layout{Width: appearanceColumn, X: xColumn, Y: yColumn}
	addChannel(&l, "appearance", appearanceSize)
	addChannel(&l, "shape", 2*shapeParts)
	for _, h := range histograms {
		addChannel(&l, h.name, h.size())
	}
	for i := range l.Channels {
		c := &l.Channels[i]
		c.Fisher = encode.Plan{Size: gaussians, Extra: []int{xColumn, yColumn, focusXColumn, focusYColumn}, ExtraWeight: placeWeight}
		if c.Offset == appearanceColumn {
			c.Weight, c.Fisher.Dimensions = appearanceWeight, appearanceSize*3/4
		} else {
			c.Only = &encode.Match{Column: movingColumn, Value: 1}
		}
	}
	return l
}

func (r *recognition) describe(d *describer, l *level, t *track, _ bool) {
	if t.steps < min(d.steps/shortestShare, d.step) || d.astray(l, t, l.scale) {
		return
	}
	moving := root(t.ownLongest)*d.pace > leastStep*l.scale
	if !moving {
		if r.still++; r.still%stillSample != 1 {
			return
		}
	}
	copies := 2
	if r.sided {
		copies = 1
	}
	rows, p := d.newRows(copies), d.pathOf(l, t)
	tube := d.locate(l, p)
	row, used := rows[:d.rows.Cols], shapeColumn
	place := p.mean.over(d.size)
	relative := d.focus.relative(place, d.step-t.steps, d.step)
	row[xColumn], row[yColumn], row[focusXColumn], row[focusYColumn] = place.x, place.y, relative.x, relative.y
	if moving {
		row[movingColumn], used = 1, len(row)
		tube.read(row[histogramsColumn:])
		p.shape(row[shapeColumn:histogramsColumn])
	} else {
		clear(rows[movingColumn:])
	}
	tube.patch(row[appearanceColumn:shapeColumn], hog, 0, t.steps)
	if !r.sided {
		mirror(rows[len(row):][:used], row)
	}
}

// mirror sets dst to the start of the row that the clip would give in a mirror. With both, an action need not be learnt both ways round.
func mirror(dst, row []float32) {
	for i, from := range mirrorColumns[:len(dst)] {
		dst[i] = row[from]
	}
	dst[xColumn], dst[focusXColumn] = 1-dst[xColumn], -dst[focusXColumn]
	for x := shapeColumn; x < min(histogramsColumn, len(dst)); x += 2 {
		dst[x] = -dst[x]
	}
}

// mirrorColumns says which column each of a mirrored row's comes from.
var mirrorColumns = func() []int {
	columns := make([]int, recognitionLayout().Width)
	for i := range columns {
		columns[i] = i
	}
	hog.mirror(columns[appearanceColumn:shapeColumn])
	rest := columns[histogramsColumn:]
	for _, h := range histograms {
		h.mirror(rest[:h.size()])
		rest = rest[h.size():]
	}
	return columns
}()

// sharedFlow solves the flow once, and shrinks it for each coarser level.
type sharedFlow struct {
	dense  flow.Dense
	shrunk [mostLevels]field
	sizers [mostLevels]plane.Resampler
}

func (s *sharedFlow) next(image plane.Bytes, _ []picture, levels []level, _ bool) {
	whole, ok := s.dense.Next(image)
	if !ok {
		return
	}
	finer := field{whole.U, whole.V}
	for i := range levels {
		l := &levels[i]
		s.shrunk[i].resample(&s.sizers[i], l.w/flowShrink, l.h/flowShrink, finer)
		l.flow, finer = s.shrunk[i], s.shrunk[i]
	}
}
