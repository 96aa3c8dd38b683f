package trajectory

import (
	"example.com/kinema/features/encode"
	"example.com/kinema/features/video"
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
	shapeColumn
)

// publishedSide bounds the memory that the papers' setting takes, at about 300 MB.
const publishedSide = 720

// published is the papers' setting, for a clip of so many frames.
type published struct {
	frames     int
	compensate bool
}

func (published) reading() video.Options { return video.Options{MaxSide: publishedSide} }

func (published) layout() encode.Layout {
	l := encode.Layout{Width: shapeColumn, X: relativeXColumn, Y: relativeYColumn}
	addChannel(&l, "shape", 2*mostSteps)
	for _, h := range histograms {
		addChannel(&l, h.name, h.size())
	}
	return l
}

func (published) steps(float64) (int, float32) { return mostSteps, 1 }

func (p published) describe(d *describer, l *level, t *track, whole bool) {
	if !whole {
		return
	}
	s := t.summarise()
	still := max(s.spread.x, s.spread.y) < stillSpread*l.scale || (p.compensate && s.ownLongest <= cameraStep*l.scale)
	if still || s.astray(l.scale) {
		return
	}
	source := max(float32(d.frame.SourceH)/d.size.y, 1) // the clip's own pixels to one of the frame's
	row := d.newRow()
	row[endFrameColumn] = float32(d.frame.Index)
	row[meanXColumn], row[meanYColumn] = s.mean.x*source, s.mean.y*source
	row[spreadXColumn], row[spreadYColumn] = s.spread.x*source, s.spread.y*source
	row[lengthColumn], row[scaleColumn] = s.length*source, l.scale*source
	row[relativeXColumn], row[relativeYColumn] = s.mean.x/d.size.x, s.mean.y/d.size.y
	row[relativeTColumn] = 0
	if p.frames > 0 {
		row[relativeTColumn] = min((float32(d.frame.Index)-mostSteps/2.0)/float32(p.frames), 1)
	}
	t.shape(row[shapeColumn:][:2*mostSteps], s.ownLength)
	row = row[shapeColumn+2*mostSteps:]
	tube := d.tube(l, t)
	for _, h := range histograms {
		tube.read(row, h)
		row = row[h.size():]
	}
}
