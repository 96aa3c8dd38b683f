package figure_test

import (
	"testing"

	"example.com/kinema/features/figure"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
)

func TestGiven(t *testing.T) {
	// Every other frame of a 50 fps source, at half its size.
	var frames []video.Frame
	for index := 0; index < 200; index += 2 {
		frames = append(frames, video.Frame{
			Index: index, Time: float64(index) / 50,
			Image: plane.New[uint8](80, 60), SourceW: 160, SourceH: 120,
		})
	}
	box := func(x, h float32) plane.Rect { return plane.Rect{X: x, Y: 10, W: 20, H: h} }
	halved := func(x, h float32) plane.Rect { return box(x, h).Scale(0.5, 0.5) }
	sightings := collect(t, figure.Given(stream(frames), map[int]plane.Rect{
		3: box(0, 40), 7: box(8, 80), 10: box(20, 80), 60: box(70, 80),
		130: box(30, 60), 140: {}, 150: box(30, 60),
	}))
	if len(sightings) != len(frames) {
		t.Fatalf("%d sightings of %d frames", len(sightings), len(frames))
	}
	for _, c := range []struct {
		name  string
		index int
		want  plane.Rect
	}{
		{"before the first box", 0, plane.Rect{}},
		{"between skipped frames", 4, halved(2, 50)},
		{"given", 10, halved(20, 80)},
		{"in a gap of a second", 20, halved(30, 80)},
		{"in a longer gap", 62, plane.Rect{}},
		{"before an absence", 134, plane.Rect{}},
		{"absent", 140, plane.Rect{}},
		{"after the last box", 152, plane.Rect{}},
	} {
		if got := sightings[c.index/2]; got.Box != c.want || got.Found != (c.want != plane.Rect{}) {
			t.Errorf("%s: box %v, found %t; want %v", c.name, got.Box, got.Found, c.want)
		}
	}
}
