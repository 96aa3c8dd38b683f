package trajectory

import (
	"example.com/kinema/features/encode"
)

// The columns that come before the descriptors in the papers' row.
const (
	endFrameColumn = iota
	meanXColumn
	meanYColumn
	spreadXColumn
	spreadYColumn
	lengthColumn
	scaleColumn
	relativeXColumn
	relativeYColumn
	relativeTColumn
	leadingColumns
)

const (
	// publishedSide bounds the memory that the papers' setting takes, at about 300 MB.
	publishedSide = 720
	// A track is still if it spreads less than stillSpread pixels both ways, or if
	// no step is longer than cameraStep pixels once the camera's motion is taken out.
	stillSpread = 1.7320508 // √3
	cameraStep  = 1
)

// published is the papers' setting, for a clip of so many frames.
type published struct {
	frames     int
	compensate bool
}

func publishedLayout() encode.Layout {
	l := encode.Layout{Width: leadingColumns, X: relativeXColumn, Y: relativeYColumn}
	addChannel(&l, "shape", 2*mostSteps)
	for _, h := range histograms {
		addChannel(&l, h.name, h.size())
	}
	return l
}

func (published) newFlow() flowSource { return new(expansionFlow) }

func (published) steps(float64) (int, float32) { return mostSteps, 1 }

func (p published) describe(d *describer, l *level, t *track, whole bool) {
	if !whole || (p.compensate && t.ownLongest <= cameraStep*cameraStep) || d.astray(l, t, 1) {
		return
	}
	s := d.pathOf(l, t)
	if max(s.spread.x, s.spread.y) < stillSpread {
		return
	}
	source := max(float32(d.frame.SourceH)/d.size.y, 1) // the clip's own pixels to one of the frame's
	row := d.newRows(1)
	row[endFrameColumn] = float32(d.frame.Index)
	row[meanXColumn], row[meanYColumn] = s.mean.x*source, s.mean.y*source
	row[spreadXColumn], row[spreadYColumn] = s.spread.x*source, s.spread.y*source
	row[lengthColumn], row[scaleColumn] = s.length*source, l.scale*source
	row[relativeXColumn], row[relativeYColumn] = s.mean.x/d.size.x, s.mean.y/d.size.y
	row[relativeTColumn] = 0
	if p.frames > 0 {
		row[relativeTColumn] = min((float32(d.frame.Index)-mostSteps/2.0)/float32(p.frames), 1)
	}
	s.shape(row[leadingColumns:][:2*mostSteps])
	d.locate(l, s).read(row[leadingColumns+2*mostSteps:])
}
