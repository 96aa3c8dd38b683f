package figure_test

import (
	"errors"
	"strings"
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

func TestGivenRefusesBoxesThatDoNotFit(t *testing.T) {
	var frames []video.Frame
	for index := 0; index < 9; index += 2 {
		frames = append(frames, video.Frame{Index: index, Image: plane.New[uint8](80, 60), SourceW: 160, SourceH: 120})
	}
	at := func(x, y float32) plane.Rect { return plane.Rect{X: x, Y: y, W: 20, H: 40} }
	for name, c := range map[string]struct {
		boxes map[int]plane.Rect
		want  string
	}{
		"partly outside":     {map[int]plane.Rect{0: at(-19, -39), 8: at(159, 119)}, ""},
		"absent":             {map[int]plane.Rect{0: {X: -1, Y: -1}}, ""},
		"some past the end":  {map[int]plane.Rect{8: at(0, 0), 9: at(0, 0)}, ""},
		"to the right":       {map[int]plane.Rect{2: at(160, 5)}, "frame 2's box (x 160, y 5, width 20, height 40) lies outside the 160×120 picture"},
		"above":              {map[int]plane.Rect{0: at(0, 0), 4: at(5, -40)}, "frame 4's box"},
		"in a skipped frame": {map[int]plane.Rect{3: at(5, 120), 4: at(0, 0)}, "frame 3's box"},
		"all past the end":   {map[int]plane.Rect{9: at(0, 0), 50: at(0, 0)}, "no box falls on any of its 9 frames"},
	} {
		var last error
		for _, err := range figure.Given(stream(frames), c.boxes) {
			if last != nil {
				t.Errorf("%s: the stream went on after %v", name, last)
			}
			last = err
		}
		if c.want == "" && last != nil || c.want != "" && (!errors.Is(last, figure.ErrBoxes) || !strings.Contains(last.Error(), c.want)) {
			t.Errorf("%s: error %v, want %q", name, last, c.want)
		}
	}
}
