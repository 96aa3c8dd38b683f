package efros

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"example.com/kinema/features/figure"
	"example.com/kinema/features/synth"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

func collect(motions Stream) (all []Motion) {
	for m, err := range motions {
		if err != nil {
			panic(err)
		}
		all = append(all, m)
	}
	return all
}

func motionOf(c synth.Clip) []Motion { return collect(Describe(figure.Track(c.Frames()), nil)) }

func channelSums(motions []Motion) []float32 {
	sums := make([]float32, Channels)
	for _, m := range motions {
		for i, v := range m.Image.Data {
			sums[i%Channels] += v
		}
	}
	return sums
}

func Example() {
	walkingLeft := synth.Clip{Action: "walk", Mirror: true}
	motions := collect(Describe(figure.Track(walkingLeft.Frames()), nil))
	directions := []string{"right", "left", "down", "up"}
	fmt.Println(len(motions), "frames, moving mostly", directions[matrix.Argmax(channelSums(motions))])
	// Output: 50 frames, moving mostly left
}

// likeness is the mean cosine between the frames of a and those of b at the same time.
func likeness(a, b []Motion) (mean float64) {
	for _, m := range a {
		at, _ := slices.BinarySearchFunc(b, m.Time-0.02, func(o Motion, t float64) int { return int(math.Copysign(1, o.Time-t)) })
		x, y := m.Image.Data, b[min(at, len(b)-1)].Image.Data
		mean += float64(simd.Dot(x, y)) / math.Sqrt(float64(simd.Dot(x, x)*simd.Dot(y, y))) / float64(len(a))
	}
	return mean
}

func TestSameActionGivesSameMotion(t *testing.T) {
	for _, action := range []string{"walk", "wave"} {
		facing := func(c synth.Clip) []Motion {
			c.Action, c.Person = action, 3
			return collect(FaceRight(Replay(motionOf(c))))
		}
		plain := facing(synth.Clip{})
		for name, variant := range map[string]synth.Clip{"mirrored": {Mirror: true}, "larger": {W: 400, H: 300}, "slower": {FPS: 12.5}} {
			if alike := likeness(facing(variant), plain); alike < 0.8 {
				t.Errorf("%s, %s: likeness %.2f", action, name, alike)
			}
		}
		if alike := likeness(motionOf(synth.Clip{Action: "jump", Person: 3}), plain); alike > 0.6 {
			t.Errorf("%s is %.2f like a jump", action, alike)
		}
	}
}

func TestUnwantedFramesChangeNoOthers(t *testing.T) {
	clip := synth.Clip{Action: "jack"}
	all := motionOf(clip)
	for i, m := range collect(Describe(figure.Track(clip.Frames()), func(index int, _ float64) bool { return index%7 == 3 })) {
		if wanted := i%7 == 3; m.Found() != wanted || wanted && !slices.Equal(m.Image.Data, all[i].Image.Data) {
			t.Fatalf("frame %d differs", i)
		}
	}
}

func TestContextStaysWithinOneAppearance(t *testing.T) {
	motions := make([]Motion, 30)
	for i := range motions {
		if motions[i].Time = float64(i) / Rate; i != 20 {
			motions[i].Image.Append([]float32{float32(i)})
		}
	}
	var got [][]float32
	for images, err := range WithContext(Replay(motions), 2) {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, slices.Concat(images...))
	}
	for frame, want := range map[int][]float32{0: {0, 0, 0, 4, 8}, 10: {2, 6, 10, 14, 18}, 17: {9, 13, 17, 19, 19}, 20: nil, 23: {21, 21, 23, 27, 29}} {
		if !slices.Equal(got[frame], want) {
			t.Errorf("frame %d sees %v, want %v", frame, got[frame], want)
		}
	}
}

func TestAroundHoldsLittleAndPassesErrorsOn(t *testing.T) {
	broken := errors.New("broken")
	numbers := func(yield func(float64, error) bool) {
		for i := range 1000 {
			yield(float64(i), nil)
		}
		yield(0, broken)
	}
	var last error
	next := 0.0
	for near, err := range around(numbers, func(t float64) float64 { return t }, 3, func(near []float64, _ int) []float64 { return slices.Clone(near) }) {
		if last = err; err == nil && (len(near) > 8 || near[0] > max(0, next-3) || near[len(near)-1] < next+3) {
			t.Fatalf("item %v was shown %v", next, near)
		}
		next++
	}
	if !errors.Is(last, broken) {
		t.Errorf("the stream ended with %v", last)
	}
}
