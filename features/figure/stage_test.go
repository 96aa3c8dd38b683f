package figure_test

import (
	"fmt"
	"image"
	"math"
	"slices"
	"testing"

	"example.com/kinema/features/figure"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/synth"
	"example.com/kinema/features/video"
)

// inset returns the footage with its corner at a place in a larger, still picture.
func (f footage) inset(size, at image.Point, surround func(x, y int) float64) footage {
	canvas := footage{frames: []video.Frame{{Image: plane.New[uint8](size.X, size.Y)}}}.
		repaint(func(_ video.Frame, x, y int) float64 { return surround(x, y) }).frames[0].Image
	out := footage{slices.Clone(f.frames), slices.Clone(f.truth)}
	for i, frame := range f.frames {
		picture := plane.Bytes{W: size.X, H: size.Y, Pix: slices.Clone(canvas.Pix)}
		for y := range frame.Image.H {
			copy(picture.Row(at.Y + y)[at.X:], frame.Image.Row(y))
		}
		out.frames[i].Image = picture
		out.truth[i].X += float32(at.X)
		out.truth[i].Y += float32(at.Y)
	}
	return out
}

func TestBordersOnlyShiftTheBoxes(t *testing.T) {
	for _, action := range []string{"wave", "jack", "walk"} {
		clip := film(t, synth.Clip{Action: action, Person: 2, FPS: 12})
		bare := collect(t, figure.Track(stream(clip.frames)))
		for name, c := range map[string]struct {
			size, at image.Point
			shade    float64
		}{
			"letterbox": {image.Pt(160, 284), image.Pt(0, 82), 0},
			"pillarbox": {image.Pt(214, 120), image.Pt(27, 0), 255},
			"one bar":   {image.Pt(160, 200), image.Pt(0, 0), 0},
			"surround":  {image.Pt(640, 360), image.Pt(241, 119), 60},
		} {
			framed := clip.inset(c.size, c.at, func(int, int) float64 { return c.shade })
			for i, s := range collect(t, figure.Track(stream(framed.frames))) {
				want := bare[i].Box
				want.X += float32(c.at.X)
				want.Y += float32(c.at.Y)
				if s.Box != want {
					t.Errorf("%s, %s, frame %d: box %v, want %v", action, name, i, s.Box, want)
					break
				}
			}
		}
	}
}

func TestPlainBackdropIsNoBorder(t *testing.T) {
	trunk := plane.Rect{X: 70, Y: 30, W: 16, H: 70}
	clip := film(t, synth.Clip{FPS: 12})
	for i := range clip.truth {
		clip.truth[i] = trunk
	}
	// A block with one thin arm all but fills its own box, as a picture fills its borders.
	clip.repaint(func(f video.Frame, x, y int) float64 {
		arm := plane.Rect{X: 86, Y: float32(45 + 10*math.Sin(7*f.Time)), W: 5, H: 12}
		if trunk.Contains(float32(x), float32(y)) || arm.Contains(float32(x), float32(y)) {
			return 30
		}
		return 220
	}).check(t)
}

func TestSmallFigureInAWideScene(t *testing.T) {
	hills := func(x, y int) float64 { return 90 + 40*math.Sin(float64(x)/70+float64(y)/50) }
	for i, action := range []string{"jump", "wave", "jack", "bend"} {
		for _, c := range []struct {
			w, h int
			at   image.Point
		}{{160, 120, image.Pt(400, 200)}, {128, 96, image.Pt(0, 40)}} {
			clip := film(t, synth.Clip{Action: action, Person: i, W: c.w, H: c.h, FPS: 12})
			t.Run(fmt.Sprint(action, c), clip.inset(image.Pt(640, 360), c.at, hills).check)
		}
	}
}

// A small movement is no proof of a small figure.
func TestLargeFigureThatMovesOneHand(t *testing.T) {
	for person := range 4 {
		clip := film(t, synth.Clip{Action: "jump", Person: person, W: 480, H: 360, FPS: 8})
		pose, body := clip.frames[0], clip.truth[0]
		for i := range clip.truth {
			clip.truth[i] = body
		}
		clip.repaint(func(f video.Frame, x, y int) float64 {
			hand := plane.Rect{X: body.X + body.W - 8, Y: body.Y + body.H*float32(0.35+0.08*math.Sin(7*f.Time)), W: 20, H: 16}
			if hand.Contains(float32(x), float32(y)) {
				return 20
			}
			return level(pose, x, y)
		}).check(t)
	}
}
