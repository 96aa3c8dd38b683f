package figure_test

import (
	"testing"

	"example.com/kinema/features/figure"
	"example.com/kinema/features/synth"
	"example.com/kinema/features/video"
)

func TestCompanyIsNoticed(t *testing.T) {
	accompanied := func(frames video.Stream) (n int) {
		for _, s := range collect(t, figure.Track(frames)) {
			if s.Accompanied {
				n++
			}
		}
		return n
	}
	for who := range 3 {
		for _, action := range synth.Actions {
			if n := accompanied(synth.Clip{Action: action, Person: who}.Frames()); n > 2 {
				t.Errorf("person %d has company in %d of 50 frames of %s", who, n, action)
			}
		}
		for _, behaviour := range []string{"chase", "circle"} {
			if n := accompanied(synth.Arena{Behaviour: behaviour, Pair: who}.Frames()); n < 20 {
				t.Errorf("pair %d is seen as two in %d of 50 frames of %s", who, n, behaviour)
			}
		}
	}
}
