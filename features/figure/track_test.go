package figure_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/features/figure"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/synth"
	"example.com/kinema/features/video"
)

// footage is frames and the figure's true box in each.
type footage struct {
	frames []video.Frame
	truth  []plane.Rect
}

func film(t testing.TB, clip synth.Clip) footage {
	f := footage{frames: collect(t, clip.Frames())}
	for _, frame := range f.frames {
		box, _ := clip.Box(frame.Time)
		f.truth = append(f.truth, box)
	}
	return f
}

// repaint returns a copy of the footage whose pixels come from paint.
func (f footage) repaint(paint func(frame video.Frame, x, y int) float64) footage {
	out := footage{slices.Clone(f.frames), slices.Clone(f.truth)}
	for i, frame := range f.frames {
		picture := plane.New[uint8](frame.Image.W, frame.Image.H)
		for y := range picture.H {
			for x := range picture.W {
				picture.Row(y)[x] = uint8(max(0, min(255, paint(frame, x, y))))
			}
		}
		out.frames[i].Image = picture
	}
	return out
}

// level returns a pixel, or the nearest one to it.
func level(frame video.Frame, x, y int) float64 {
	return float64(frame.Image.Row(max(0, min(frame.Image.H-1, y)))[max(0, min(frame.Image.W-1, x))])
}

// check fails unless, in nine frames of ten, the box's top, bottom and middle are
// within a tenth of the figure's height of the truth.
func (f footage) check(t *testing.T) {
	t.Helper()
	var wrong []string
	for i, s := range collect(t, figure.Track(stream(f.frames))) {
		want := f.truth[i]
		gotX, _ := s.Box.Centre()
		wantX, _ := want.Centre()
		near := func(a, b float32) bool { return max(a-b, b-a) <= want.H/10 }
		if !s.Found || !near(gotX, wantX) || !near(s.Box.Y, want.Y) || !near(s.Box.Y+s.Box.H, want.Y+want.H) {
			wrong = append(wrong, fmt.Sprintf("frame %d: box %v, want %v", i, s.Box, want))
		}
	}
	if len(wrong) > len(f.frames)/10 {
		t.Errorf("%d of %d boxes are wrong, as in %s", len(wrong), len(f.frames), wrong[0])
	}
}

func TestFindsTheWholeFigure(t *testing.T) {
	for i, action := range synth.Actions {
		for _, clip := range []synth.Clip{
			{Person: i},
			{Person: 10 + i, Mirror: true, W: 640, H: 360, FPS: 8},
			{Person: 20 + i, W: 120, H: 90, Seconds: 1.1},
		} {
			clip.Action = action
			t.Run(fmt.Sprint(clip), func(t *testing.T) { film(t, clip).check(t) })
		}
	}
}

func TestTwoFramesAreEnough(t *testing.T) {
	film(t, synth.Clip{Action: "run", FPS: 8, Seconds: 0.25}).check(t)
}

func TestPoorFootage(t *testing.T) {
	for _, action := range []string{"walk", "wave"} {
		clean := film(t, synth.Clip{Action: action, Person: 1})
		random := rand.New(rand.NewPCG(5, 6))
		for name, paint := range map[string]func(video.Frame, int, int) float64{
			"inverted": func(f video.Frame, x, y int) float64 { return 255 - level(f, x, y) },
			"noisy":    func(f video.Frame, x, y int) float64 { return level(f, x, y) + 6*random.NormFloat64() },
			"dimming":  func(f video.Frame, x, y int) float64 { return level(f, x, y) * (1 - f.Time/6) },
			"shadowed": func(f video.Frame, x, y int) float64 {
				box := clean.truth[f.Index]
				if (plane.Rect{X: box.X + box.W/2, Y: box.Y + box.H - 5, W: box.H, H: 5}).Contains(float32(x), float32(y)) {
					return level(f, x, y) / 2
				}
				return level(f, x, y)
			},
		} {
			t.Run(action+" "+name, func(t *testing.T) { clean.repaint(paint).check(t) })
		}
		t.Run(action+" shaken", func(t *testing.T) {
			shift := func(i int) (int, int) { return int(5 * math.Sin(float64(i)/3)), int(4 * math.Sin(float64(i)/5)) }
			shaken := clean.repaint(func(f video.Frame, x, y int) float64 {
				dx, dy := shift(f.Index)
				return level(f, x-dx, y-dy)
			})
			for i := range shaken.truth {
				dx, dy := shift(i)
				shaken.truth[i].X += float32(dx)
				shaken.truth[i].Y += float32(dy)
			}
			shaken.check(t)
		})
	}
}

func TestNothingMoves(t *testing.T) {
	clip := film(t, synth.Clip{Action: "wave", FPS: 10})
	still := clip.frames[0]
	random := rand.New(rand.NewPCG(7, 8))
	for name, paint := range map[string]func(video.Frame, int, int) float64{
		"blank":       func(video.Frame, int, int) float64 { return 90 },
		"noise":       func(video.Frame, int, int) float64 { return 255 * random.Float64() },
		"still":       func(_ video.Frame, x, y int) float64 { return level(still, x, y) },
		"noisy still": func(_ video.Frame, x, y int) float64 { return level(still, x, y) + 8*random.NormFloat64() },
		"fade in":     func(f video.Frame, x, y int) float64 { return level(still, x, y) * max(0, f.Time-1) },
		"fade to white": func(f video.Frame, x, y int) float64 {
			return 255 - (255-level(still, x, y))*(1-f.Time/2)
		},
	} {
		for _, s := range collect(t, figure.Track(stream(clip.repaint(paint).frames))) {
			if s.Found {
				t.Errorf("%s: found %v in frame %d", name, s.Box, s.Index)
				break
			}
		}
	}
}

func TestLeavesAndReturns(t *testing.T) {
	out := film(t, synth.Clip{Action: "run", Seconds: 4})
	back := footage{slices.Clone(out.frames), slices.Clone(out.truth)}
	slices.Reverse(back.frames)
	slices.Reverse(back.truth)
	truth := slices.Concat(out.truth, back.truth)
	absent := 0
	for i, s := range collect(t, figure.Track(stream(join(out.frames, back.frames)))) {
		switch want := truth[i]; {
		case want.W < 3:
			absent++
			if s.Found {
				t.Errorf("frame %d: found %v with nobody in view", i, s.Box)
			}
		case want.X+want.W < float32(s.Image.W) && (!s.Found || !want.Contains(s.Box.Centre())):
			t.Errorf("frame %d: box %v, want %v", i, s.Box, want)
		}
	}
	if absent < 25 {
		t.Errorf("the figure is away for only %d frames", absent)
	}
}

func TestCutRestartsTheTracker(t *testing.T) {
	var clips [][]video.Frame
	var apart []figure.Sighting
	for _, clip := range []synth.Clip{
		{Action: "wave", Person: 1, Seconds: 1.2},
		{Action: "walk", Person: 2},
		{Action: "jack", Person: 3, Seconds: 1.2},
		{Action: "bend", Person: 3, W: 120, H: 90},
	} {
		frames := collect(t, clip.Frames())
		clips = append(clips, frames)
		apart = append(apart, collect(t, figure.Track(stream(frames)))...)
	}
	for i, s := range collect(t, figure.Track(stream(join(clips...)))) {
		if s.Box != apart[i].Box {
			t.Fatalf("frame %d: box %v, but %v in its own clip", i, s.Box, apart[i].Box)
		}
	}
}

func TestMirroringMirrorsTheBoxes(t *testing.T) {
	for _, action := range []string{"walk", "wave"} {
		clip := film(t, synth.Clip{Action: action, Person: 4})
		mirrored := clip.repaint(func(f video.Frame, x, y int) float64 { return level(f, f.Image.W-1-x, y) })
		straight := collect(t, figure.Track(stream(clip.frames)))
		for i, s := range collect(t, figure.Track(stream(mirrored.frames))) {
			want := straight[i].Box
			want.X = float32(s.Image.W) - want.X - want.W
			if s.Box != want {
				t.Fatalf("%s, frame %d: box %v, want %v", action, i, s.Box, want)
			}
		}
	}
}

func BenchmarkTrack(b *testing.B) {
	for _, clip := range []synth.Clip{{Action: "walk", W: 180, H: 144}, {Action: "wave", W: 180, H: 144}, {Action: "wave", W: 640, H: 360}} {
		b.Run(fmt.Sprintf("%s/%dx%d", clip.Action, clip.W, clip.H), func(b *testing.B) {
			frames := collect(b, clip.Frames())
			for b.Loop() {
				collect(b, figure.Track(stream(frames)))
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e3/float64(b.N*len(frames)), "ms/frame")
		})
	}
}
