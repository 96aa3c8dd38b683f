package fragment

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/features/figure"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/synth"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/cluster"
	"example.com/kinema/learn/matrix"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func collect(sightings figure.Stream, given bool) (frames []Frame) {
	for f, err := range Describe(sightings, given, nil) {
		frames = append(frames, must(f, err))
	}
	return frames
}

func framesOf(c synth.Clip) []Frame { return collect(figure.Track(c.Frames()), false) }

func Example() {
	actions := []string{"walk", "wave", "jump"}
	library := Library{Likeness: Action}
	for number, action := range actions {
		library.Add(number, framesOf(synth.Clip{Action: action, Person: 1}))
	}
	query := Action.Vector(framesOf(synth.Clip{Action: "walk", Person: 2, Mirror: true})[20:])

	search := Search{X: Vectors(library.Fragments), Mirror: true}
	best := search.Nearest([][]float32{query}, nil, nil)[0][0]
	fmt.Println(actions[library.Fragments[best.Row].Clip], "mirrored:", best.Mirrored)
	// Output: walk mirrored: true
}

func distance(a, b, za, zb []float32) (sum float64) {
	for l := range a {
		sum += math.Abs(float64(a[l]-b[l])) * float64(za[l]*zb[l])
	}
	return sum
}

func TestMirroredVectorIsThatOfTheMirroredClip(t *testing.T) {
	ones := slices.Repeat([]float32{1}, Size)
	a, b := Looks.Vector(framesOf(synth.Clip{})[20:]), Looks.Vector(framesOf(synth.Clip{Mirror: true})[20:])
	if straight, reversed := distance(a, b, ones, ones), distance(mirrored([][]float32{a})[0], b, ones, ones); reversed > straight/10 {
		t.Errorf("the distance is %v, and %v after mirroring", straight, reversed)
	}
}

// panning returns sightings, all with one box or none, of a still texture under a
// panning camera. A square with a texture of its own shakes round (120, 60).
func panning(box plane.Rect) figure.Stream {
	random, coarse := rand.New(rand.NewPCG(1, 1)), plane.New[float32](32, 16)
	for i := range coarse.Pix {
		coarse.Pix[i] = 255 * random.Float32()
	}
	var scene plane.Floats
	new(plane.Resampler).Floats(&scene, 256, 128, coarse, coarse.Bounds())
	texture := func(x, y int) byte { return byte(scene.Row(y)[x]) }
	return func(yield func(figure.Sighting, error) bool) {
		for i := range 30 {
			picture := plane.New[uint8](160, 120)
			for at := range picture.Pix {
				x, y := at%160, at/160
				if picture.Pix[at] = texture(x+2*i, y); x >= 105 && x < 135 && y >= 40 && y < 80 {
					picture.Pix[at] = texture(x, y+3*(i%2))
				}
			}
			if !yield(figure.Sighting{Frame: video.Frame{Index: i, Time: float64(i) / 25, Image: picture}, Box: box, Found: box.W > 0}, nil) {
				return
			}
		}
	}
}

func TestWindowGoesWhereTheMotionIs(t *testing.T) {
	wrong, right := plane.Rect{X: 10, Y: 10, W: 20, H: 40}, plane.Rect{X: 105, Y: 30, W: 20, H: 44}
	for name, c := range map[string]struct {
		box         plane.Rect
		given       bool
		x, y, slack float32
	}{
		"no figure":     {plane.Rect{}, false, 120, 60, 8},
		"no given box":  {plane.Rect{}, true, 120, 60, 8},
		"tracker wrong": {wrong, false, 120, 60, 8},
		"tracker right": {right, false, 115, 52, 0.1},
		"given":         {wrong, true, 20, 30, 0.1},
	} {
		frames := collect(panning(c.box), c.given)
		if x, y := frames[15].Window.Scale(160, 120).Centre(); len(frames) != 30 || max(x-c.x, c.x-x, y-c.y, c.y-y) > c.slack {
			t.Errorf("%s: %d frames, with a window round (%v, %v)", name, len(frames), x, y)
		}
	}
}

func TestEveryFrameComesInOrderAndThenTheError(t *testing.T) {
	broken, count := errors.New("broken"), 0
	frames := func(yield func(video.Frame, error) bool) {
		for f, err := range (synth.Clip{Seconds: 6}).Frames() { // the figure leaves
			if !yield(f, err) {
				return
			}
		}
		yield(video.Frame{}, broken)
	}
	var last error
	for f, err := range Describe(figure.Track(frames), false, nil) {
		if last = err; err == nil && (f.Index != count || len(f.Descriptor) != descriptorSize || !matrix.Finite(f.Descriptor)) {
			t.Fatalf("frame %d came as %d, with %d values", count, f.Index, len(f.Descriptor))
		}
		count++
	}
	if count < 2*stretchFrames || !errors.Is(last, broken) {
		t.Errorf("%d frames, and then %v", count, last)
	}
	for range Describe(figure.Track(frames), false, nil) { //nolint:errcheck // only stopping is tested
		break // stopping early must not panic
	}
}

func randomRows(random *rand.Rand, n int) [][]float32 {
	m := matrix.New(n, Size)
	for i := range m.Data {
		m.Data[i] = random.Float32()
	}
	return m.RowViews()
}

func TestNearestEqualsBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	x, zx, q, zq := randomRows(random, searchRows+70), randomRows(random, searchRows+70), randomRows(random, 3), randomRows(random, 3)
	skip := []Span{{}, {100, 1050}, {3, len(x)}}
	for _, mirror := range []bool{false, true} {
		for i, got := range (Search{X: x, Z: zx, Mirror: mirror}).Nearest(q, zq, skip) {
			var want []Match
			for j := range x {
				m := Match{j, false, float32(distance(q[i], x[j], zq[i], zx[j]))}
				if d := float32(distance(q[i], mirrored(x[j : j+1])[0], zq[i], mirrored(zx[j : j+1])[0])); mirror && d < m.Distance {
					m = Match{j, true, d}
				}
				if j < skip[i].First || j >= skip[i].End {
					want = append(want, m)
				}
			}
			slices.SortFunc(want, func(a, b Match) int { return cmp.Compare(a.Distance, b.Distance) })
			if !slices.EqualFunc(got, want[:min(len(want), Matches)], func(a, b Match) bool {
				return a.Row == b.Row && a.Mirrored == b.Mirrored && math.Abs(float64(a.Distance-b.Distance)) < 1e-3
			}) {
				t.Errorf("mirror %v, query %d: got %v", mirror, i, got)
			}
		}
	}
}

// steady returns frames whose descriptors hold one value throughout.
func steady(n int, value float32) []Frame {
	return slices.Repeat([]Frame{{Descriptor: slices.Repeat([]float32{value}, descriptorSize)}}, n)
}

func starts(fragments []Fragment) (list []int) {
	for _, f := range fragments {
		list = append(list, 1000*f.Clip+f.Start)
	}
	return list
}

func TestLibraryThinsEvenlyAndPassesOverStillness(t *testing.T) {
	l := Library{Limit: 9}
	l.Add(0, slices.Concat(steady(20, 0), steady(10, 1)))
	l.Add(1, steady(9, 1))
	l.Add(2, steady(12, 0))
	if got := starts(l.Fragments); !slices.Equal(got, []int{12, 14, 16, 18, 20, 2000, 2002}) {
		t.Errorf("got %v", got)
	}
	l.Add(3, steady(28, 1))
	if got := starts(l.Fragments); !slices.Equal(got, []int{12, 16, 20, 2000, 3000, 3004, 3008, 3012, 3016}) || l.Step() != 4 {
		t.Errorf("got %v, %d apart", got, l.Step())
	}
	for clip := 4; clip < 20; clip++ {
		l.Add(clip, steady(14, 1))
	}
	if len(l.Fragments) != 19 {
		t.Errorf("%d fragments are left of 19 clips", len(l.Fragments))
	}
}

func TestCoverLeavesNoFrameOut(t *testing.T) {
	for n := Length; n < 40; n++ {
		got := starts(Cover(steady(n, 1)))
		for i := 1; i < len(got); i++ {
			if step := got[i] - got[i-1]; step < 1 || step > Length/2 {
				t.Errorf("%d frames: %v", n, got)
			}
		}
		if got[0] != 0 || got[len(got)-1] != n-Length {
			t.Errorf("%d frames: %v", n, got)
		}
	}
}

func TestBlendIsTheWeightedMean(t *testing.T) {
	// The left half of frame i of clip c has the level 100c + 4i, and the right half is black.
	load := func(clip int) (frames []Frame, err error) {
		for i := range 12 {
			picture := newPicture(Width, Height)
			for at := range picture.Y {
				if at%Width < Width/2 {
					picture.Y[at] = byte(100*clip + 4*i)
				}
			}
			frames = append(frames, Frame{Picture: must(Encode(picture))})
		}
		return frames, nil
	}
	library := []Fragment{{Clip: 1, Start: 2}, {Clip: 2}}
	matches := []Match{{0, false, 1000}, {1, true, 1000 + float32(math.Log(3))}} // weights of 3 to 1
	recipes := [][]Ingredient{Recipe(Fragment{Start: 5}, matches, library, 1), Recipe(Fragment{Start: 5}, matches[:1], library, 1)}
	blends := must(Blend(Span{7, 9}, recipes, load))
	mixed, alone := blends[0][1], blends[1][1] // the fourth frame of each fragment
	if got := []byte{mixed.Y[0], mixed.Y[Width-1], alone.Y[0], alone.Y[Width-1]}; !slices.Equal(got, []byte{120 * 3 / 4, 212 / 4, 120, 0}) {
		t.Errorf("got %v", got)
	}
	if got := SquaredError(mixed, alone); got != (30*30+53*53)/2.0 {
		t.Errorf("the squared error is %v", got)
	}
}

func TestGraphAndCentral(t *testing.T) {
	fragments := []Fragment{{Start: 0}, {Start: 8}, {Start: 10}, {Start: 160}, {Clip: 1}}
	if got := Episodes(fragments); !slices.Equal(got, []Span{{0, 3}, {0, 3}, {0, 3}, {3, 4}, {4, 5}}) {
		t.Errorf("the episodes are %v", got)
	}
	g := Graph(fragments, [][]Match{{{Row: 4, Distance: 7}}, nil, nil, nil, nil})
	if got := fmt.Sprintf("%v %.3f", g.To, g.Weights[0]); got != "[[1 4] [0 2] [1] [] [0]] [0.368 0.184]" {
		t.Errorf("the graph is %s", got)
	}
	p := cluster.Partition{Members: []int{0, 0, 0, 1, 0}, Centrality: []float64{5, 4, 3, 9, 1}}
	if got := starts(Central(fragments, p, 0, 4)); !slices.Equal(got, []int{0, 1000, 10}) {
		t.Errorf("the central fragments are %v", got)
	}
}
