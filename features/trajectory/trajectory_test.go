package trajectory

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"example.com/kinema/features/encode"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/matrix"
)

// scene is a synthetic clip: a textured square that slides over a textured background.
type scene struct {
	w, h, frames int
	rate         float64
	pan, slide   point // pixels in a thirtieth of a second; the square slides against the background
}

const squareSide = 36

var squareStart = point{24, 30}

func texture(seed uint64) probe {
	const side = 200
	random, noise := rand.New(rand.NewPCG(seed, 1)), plane.New[float32](side, side)
	for i := range noise.Pix {
		noise.Pix[i] = 128 + 700*(random.Float32()-0.5)
	}
	blur := plane.Gaussian(1.5)
	new(plane.Filter).Apply(&noise, noise, blur, blur)
	return (&field{noise, noise}).over(point{side, side})
}

func (s scene) render() []video.Frame {
	background, square := texture(1), texture(2)
	frames := make([]video.Frame, s.frames)
	for i := range frames {
		time, image := float64(i)/s.rate, plane.New[uint8](s.w, s.h)
		for at := range image.Pix {
			p := point{float32(at % s.w), float32(at / s.w)}.minus(s.pan.times(float32(30 * time)))
			source := &background
			if q := p.minus(squareStart).minus(s.slide.times(float32(30 * time))); min(q.x, q.y) >= 0 && max(q.x, q.y) < squareSide {
				source, p = &square, q
			}
			image.Pix[at] = uint8(min(max(source.at(p.plus(point{40, 40})).x, 0), 255))
		}
		frames[i] = video.Frame{Index: i, Time: time, Image: image, SourceW: s.w, SourceH: s.h}
	}
	return frames
}

var sliding = scene{w: 128, h: 96, frames: 19, rate: 30, slide: point{2, 0}}

func where(rows matrix.Dense, column int, value float32) (kept matrix.Dense) {
	for _, row := range rows.RowViews() {
		if row[column] == value {
			kept.Append(row)
		}
	}
	return kept
}

func TestThePapersRowsHoldTheMotionInTheirUnits(t *testing.T) {
	first := where(where(describe(Published(false, 19), sliding.render()), scaleColumn, 1), endFrameColumn, 15)
	var rows matrix.Dense // of the 4×4 points that start well inside the square, round (40, 50), and go 30 pixels
	for _, row := range first.RowViews() {
		if math.Abs(float64(row[meanXColumn]-55)) < 10 && math.Abs(float64(row[meanYColumn]-50)) < 10 {
			rows.Append(row)
		}
	}
	if rows.Cols != 436 || rows.Rows < 16 || rows.Rows > 20 {
		t.Fatalf("got %d rows of %d values", rows.Rows, rows.Cols)
	}
	means := columnMeans(rows)
	for _, c := range []struct {
		column      int
		want, slack float64
	}{
		{relativeXColumn, 55.0 / 128, 0.02}, {relativeYColumn, 50.0 / 96, 0.02}, {relativeTColumn, 7.5 / 19, 1e-6},
		{spreadXColumn, 2 * math.Sqrt(255.0/12), 1}, {spreadYColumn, 0, 0.5}, {lengthColumn, 30, 3},
		{leadingColumns + 14, 1.0 / 15, 0.005}, {leadingColumns + 15, 0, 0.005},
	} {
		if math.Abs(means[c.column]-c.want) > c.slack {
			t.Errorf("column %d has a mean of %.3f, want %.3f", c.column, means[c.column], c.want)
		}
	}
	hof := Published(false, 0).Layout().Channels[2]
	for cell := range slices.Chunk(means[hof.Offset:][:hof.Size], 9) {
		if floats.MaxIdx(cell) != 0 {
			t.Errorf("flow to the right gave the histogram %.2f", cell)
		}
	}
}

func TestTheCamerasMotionIsTakenOut(t *testing.T) {
	pan := scene{w: 128, h: 96, frames: 17, rate: 30, pan: point{1.5, -0.5}}
	with, without := describe(Published(true, 0), pan.render()), describe(Published(false, 0), pan.render())
	if without.Rows < 300 || with.Rows > without.Rows/20 {
		t.Errorf("a pan gave %d rows with compensation and %d without", with.Rows, without.Rows)
	}
	pan.slide = point{0, 1.5}
	means := columnMeans(where(describe(Options{Sided: true}, pan.render()), movingColumn, 1))
	var shift point
	for i := shapeColumn; i < histogramsColumn; i += 2 {
		shift = shift.plus(point{float32(means[i]), float32(means[i+1])})
	}
	if shift.minus(point{0, 1}).length() > 0.2 {
		t.Errorf("a square that falls during a pan has the direction %v", shift)
	}
}

// agreement returns the least correlation, over the channels, between two clips' mean rows for recognition.
func agreement(a, b matrix.Dense) float64 {
	meanA, meanB, least := columnMeans(where(a, movingColumn, 1)), columnMeans(where(b, movingColumn, 1)), 1.0
	for _, c := range (Options{}).Layout().Channels {
		least = min(least, stat.Correlation(meanA[c.Offset:][:c.Size], meanB[c.Offset:][:c.Size], nil))
	}
	return least
}

func TestMirroredRowsAreThoseOfTheMirroredClip(t *testing.T) {
	s := sliding
	s.w, s.slide = 120, point{2, 1}
	frames := s.render()
	both, original := describe(Options{}, frames), describe(Options{Sided: true}, frames)
	var images matrix.Dense
	for i := 1; i < both.Rows; i += 2 {
		images.Append(both.Row(i))
	}
	for _, f := range frames {
		for y := range f.Image.H {
			slices.Reverse(f.Image.Row(y))
		}
	}
	flipped := describe(Options{Sided: true}, frames)
	if same, other := agreement(images, flipped), agreement(original, flipped); !(same > 0.9 && other < 0) {
		t.Errorf("the mirrored clip agrees at %.2f with the mirrored rows and at %.2f with the others", same, other)
	}
}

func TestFrameRateMattersLittle(t *testing.T) {
	usual := sliding
	usual.slide = point{2, 1}
	slow := usual
	slow.rate, slow.frames = 15, 10
	if r := agreement(describe(Options{Sided: true}, usual.render()), describe(Options{Sided: true}, slow.render())); !(r > 0.95) {
		t.Errorf("30 and 15 frames a second agree at %.2f", r)
	}
}

func TestEachTempoGetsItsFrames(t *testing.T) {
	for rate, want := range map[float64][3]int{30: {60, 30, 20}, 29.97: {60, 30, 20}, 25: {60, 30, 20}, 20: {60, 60, 30}, 10: {60, 60, 60}} {
		var got [3]int
		var s schedule
		for i := range 60 {
			for tempo, due := range s.next(7 + float64(i)/rate) {
				if due {
					got[tempo]++
				}
			}
		}
		if got != want {
			t.Errorf("at %v frames a second the tempos got %v, want %v", rate, got, want)
		}
	}
}

func TestOddClipsGiveUsableVectors(t *testing.T) {
	sized := func(w, h, frames int) []video.Frame {
		return scene{w: w, h: h, frames: frames, rate: 30, slide: point{1, 0}}.render()
	}
	blank := sized(50, 40, 17)
	for _, f := range blank {
		clear(f.Image.Pix)
	}
	vocabulary, err := encode.Fit(t.Context(), Options{}.Layout(), describe(Options{}, sliding.render()), encode.Options{Size: 4})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		frames []video.Frame
		length float64
	}{
		"one frame": {sized(80, 70, 1), 1}, "two frames": {sized(80, 70, 2), 1},
		"still": {scene{w: 64, h: 48, frames: 17, rate: 30}.render(), 1},
		"tiny":  {sized(40, 40, 17), 1}, "thin": {sized(131, 5, 17), 1}, "one pixel": {sized(1, 1, 3), 0},
		"changing size": {append(sized(64, 48, 3), sized(45, 71, 3)...), 1},
		"blank":         {blank, 0}, "empty": {nil, 0},
	} {
		if !matrix.Finite(describe(Published(true, len(c.frames)), c.frames).Data) {
			t.Errorf("%s: the papers' rows are not finite", name)
		}
		rows, encoder := describe(Options{}, c.frames), vocabulary.NewEncoder()
		if rows.Rows > 0 {
			encoder.Add(rows)
		}
		var squared float64
		for _, v := range encoder.Vector() {
			squared += float64(v * v)
		}
		if !matrix.Finite(rows.Data) || !(math.Abs(squared-c.length) < 1e-3) {
			t.Errorf("%s: %d rows gave a vector of squared length %v, want %v", name, rows.Rows, squared, c.length)
		}
	}
}

func TestNoiseGivesRowsInRange(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 12 {
		w, h, time := 1+random.IntN(150), 1+random.IntN(150), 0.0
		frames := make([]video.Frame, 1+random.IntN(20))
		for i := range frames {
			time += math.Exp(-7 * random.Float64())
			frames[i] = video.Frame{Index: i, Time: time, Image: plane.New[uint8](w, h)}
			for at := range frames[i].Image.Pix {
				frames[i].Image.Pix[at] = uint8(random.Uint32())
			}
		}
		for _, o := range []Options{{}, Published(true, len(frames))} {
			rows, l := describe(o, frames), o.Layout()
			for _, row := range rows.RowViews() {
				values := append([]float32{row[l.X], row[l.Y]}, row[l.Width-396:]...)
				if !matrix.Finite(row) || slices.Min(values) < 0 || slices.Max(values) > 1 {
					t.Fatalf("%+v on %d frames of %d×%d gave %v", o, len(frames), w, h, row)
				}
			}
		}
	}
}

func TestRowsDoNotDependOnTheStartOrOnEarlierClips(t *testing.T) {
	frames := sliding.render()
	want := describe(Options{}, frames)
	describe(Options{}, scene{w: 150, h: 70, frames: 9, rate: 30, pan: point{1, 1}}.render()) // which leaves its memory behind
	for i := range frames {
		frames[i].Index += 240
		frames[i].Time += 8
	}
	if got := describe(Options{}, frames); !slices.Equal(got.Data, want.Data) {
		t.Errorf("got %d rows, which differ from the %d of the same frames at time 0", got.Rows, want.Rows)
	}
}

func TestTracksDoNotPileUp(t *testing.T) {
	frames := sliding.render()
	d := Options{}.Start(func(matrix.Dense) {}).(*clip)
	for i := range 200 {
		f := frames[i%len(frames)]
		f.Time = float64(i) / 30
		d.Add(f)
	}
	tracks, points := 0, 0
	for _, l := range d.describers[0].levels {
		tracks, points = tracks+len(l.tracks), points+len(l.taken)
	}
	if tracks > 3*points {
		t.Errorf("%d tracks are alive for a grid of %d points", tracks, points)
	}
}

func BenchmarkFrame(b *testing.B) {
	frames := scene{w: 320, h: 240, frames: 30, rate: 30, pan: point{0.5, 0}, slide: point{2, 1}}.render()
	for name, o := range map[string]Options{"default": {}, "published": Published(true, 0)} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				describe(o, frames)
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*len(frames)), "ms/frame")
		})
	}
}
