package footage

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"iter"
	"math"
	"slices"

	scale "golang.org/x/image/draw"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/recording"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/draw"
	"example.com/kinema/model"
)

const (
	// An overlay's shorter side is from leastSide pixels, where text can be read, to mostSide.
	leastSide, mostSide = 360, 720
	// A caption is one captionShare-th of the shorter side high, and a line one lineShare-th thick.
	captionShare, lineShare = 12, 180
)

// noAction is the colour of background and of an unsure time.
var noAction = color.Gray{Y: 0x60}

// Overlay writes a recording with each moment's label and, in the part family, the figure's window and its parts. It
// plays in step with the recording, and shows what the model looks at: its crop, if there is one. The moments are
// those of [model.Model.Moments] for the same file, without its errors. Containers and errors are as for [video.WriteImages].
func Overlay(ctx context.Context, location string, m *model.Model, f recording.File, moments iter.Seq[model.Moment]) error {
	next, stop := iter.Pull(moments)
	defer stop()
	moment, more := model.Moment{}, true
	o := video.Options{MaxSide: mostSide, Crop: m.Cropped(f).Crop}
	err := write(ctx, location, f.Path, o, math.Inf(1), func(frame video.Frame) image.Image {
		for more && moment.End <= frame.Time+timeSlack {
			moment, more = next()
		}
		picture := enlarged(frame.Colour)
		if more {
			annotate(picture, moment, m.Outcomes())
		}
		return picture
	})
	for err == nil && more { // whoever watches the moments go by sees them all
		_, more = next()
	}
	return err
}

func enlarged(picture *image.RGBA) *image.RGBA {
	size := picture.Rect.Size()
	factor := min((leastSide-1)/min(size.X, size.Y)+1, max(2*mostSide/max(size.X, size.Y), 1))
	if factor == 1 {
		return picture
	}
	large := image.NewRGBA(image.Rectangle{Max: size.Mul(factor)})
	scale.NearestNeighbor.Scale(large, large.Rect, picture, picture.Rect, scale.Src, nil)
	return large
}

func annotate(picture *image.RGBA, m model.Moment, outcomes []string) {
	size := picture.Rect.Size()
	side := min(size.X, size.Y)
	pixels := func(shares plane.Rect) image.Rectangle {
		r := shares.Scale(float32(size.X), float32(size.Y))
		return image.Rect(int(r.X), int(r.Y), int(r.X+r.W), int(r.Y+r.H))
	}
	text, colour := m.Label, color.Color(noAction)
	if y := slices.Index(outcomes, m.Label); y >= 0 && m.Label != dataset.Background {
		text, colour = fmt.Sprintf("%s  %.2f", m.Label, m.Scores[y]), draw.Colour(y)
	}
	line := max(side/lineShare, 1)
	if m.Figure.Found {
		draw.Box(picture, pixels(m.Figure.Window), line, colour)
	}
	for _, part := range m.Figure.Parts {
		draw.Box(picture, pixels(part.Box), line, draw.Colour(part.Label))
	}
	draw.Caption(picture, image.Rect(0, 0, size.X, side/captionShare), text, colour)
}
