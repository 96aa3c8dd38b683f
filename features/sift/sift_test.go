package sift_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/kinema/features/encode"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/sift"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/matrix"
)

func Example() {
	// A picture that brightens downwards has all its gradient in direction 2.
	ramp := picture(64, 64, func(_, y float64) float64 { return 3 * y })
	rows := sift.Options{}.InPixels(ramp)
	first := rows.Row(0)
	fmt.Printf("%d patches; the first is %.1f pixels wide at (%.1f, %.1f), direction %d\n",
		rows.Rows, first[sift.Scale], first[sift.X], first[sift.Y], matrix.Argmax(first[sift.Descriptor:])%8)
	// Output: 624 patches; the first is 11.4 pixels wide at (5.7, 5.7), direction 2
}

func picture(w, h int, grey func(x, y float64) float64) video.Frame {
	image := plane.New[uint8](w, h)
	for i := range image.Pix {
		image.Pix[i] = uint8(math.Round(grey(float64(i%w)+0.5, float64(i/w)+0.5)))
	}
	return video.Frame{Image: image}
}

func waves(x, y float64) float64 {
	return 128 + 50*math.Sin(x/5+y/9) + 40*math.Cos(x*y/300) + 30*math.Sin(y/4-x/13)
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

// textbook computes RootSIFT of a continuous picture from angles and magnitudes, point by point.
func textbook(grey func(x, y float64) float64, centreX, centreY, side float64) []float32 {
	const fine = 0.125 // of a cell
	var sums [128]float64
	tent := func(d float64) float64 { return max(0, 1-math.Abs(d)) }
	for v := -2.5 + fine/2; v < 2.5; v += fine {
		for u := -2.5 + fine/2; u < 2.5; u += fine {
			x, y := centreX+u*side/4, centreY+v*side/4
			dx, dy := grey(x+0.5, y)-grey(x-0.5, y), grey(x, y+0.5)-grey(x, y-0.5)
			eighths, weight := math.Atan2(dy, dx)*4/math.Pi, math.Hypot(dx, dy)*math.Exp(-(u*u+v*v)/8)
			for i := range sums {
				if share := tent(u+1.5-float64(i/8%4)) * tent(v+1.5-float64(i/32)); share > 0 {
					sums[i] += weight * share * tent(math.Remainder(eighths-float64(i%8), 8))
				}
			}
		}
	}
	var squares, total float64
	for _, s := range sums {
		squares += s * s
	}
	for i, s := range sums {
		sums[i] = min(s, 0.2*math.Sqrt(squares))
		total += sums[i]
	}
	descriptor := make([]float32, len(sums))
	for i, s := range sums {
		descriptor[i] = float32(math.Sqrt(s / total))
	}
	return descriptor
}

func TestMatchesTheTextbookAtTheReportedPlaces(t *testing.T) {
	const w, h = 120, 90
	rows, checked := sift.Options{KeepSides: true, Step: 5, Scales: 3}.InPixels(picture(w, h, waves)), 0
	for _, row := range rows.RowViews() {
		x, y, side := float64(row[sift.X]), float64(row[sift.Y]), float64(row[sift.Scale])
		if min(x, y, w-x, h-y) < side*3/4 {
			continue
		}
		checked++
		if cosine := dot(row[sift.Descriptor:], textbook(waves, x, y, side)); cosine < 0.96 {
			t.Errorf("patch of %.1f at (%.1f, %.1f): cosine %.3f", side, x, y, cosine)
		}
	}
	if checked < 150 {
		t.Errorf("only %d patches lay inside", checked)
	}
}

func TestMirroredPictureHasTheSameDescriptors(t *testing.T) {
	const w, h = 70, 50
	original, mirrored := picture(w, h, waves), picture(w, h, func(x, y float64) float64 { return waves(w-x, y) })
	alike := func(o sift.Options) float64 {
		a, b, same := o.InPixels(original), o.InPixels(mirrored), 0
		across := slices.IndexFunc(a.RowViews(), func(row []float32) bool { return row[sift.Y] != a.Row(0)[sift.Y] })
		for i := range a.Rows {
			if opposite := i - i%across + across - 1 - i%across; dot(a.Row(i)[sift.Descriptor:], b.Row(opposite)[sift.Descriptor:]) > 0.9999 {
				same++
			}
		}
		return float64(same) / float64(a.Rows)
	}
	if folded, kept := alike(sift.Options{Step: 1, Scales: 1}), alike(sift.Options{Step: 1, Scales: 1, KeepSides: true}); folded < 0.999 || kept > 0.01 {
		t.Errorf("%.3f of descriptors are alike by default, and %.3f with KeepSides", folded, kept)
	}
}

func TestAnyPictureButABlankOneGivesUsableRows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	greys := map[string]func(x, y float64) float64{
		"black": func(_, _ float64) float64 { return 0 },
		"speck": func(x, y float64) float64 { return max(0, 99-50*(x+y)) },
		"noise": func(_, _ float64) float64 { return 255 * random.Float64() },
	}
	for name, grey := range greys {
		for _, size := range [][2]int{{1, 1}, {2, 3}, {1, 40}, {300, 7}, {33, 47}} {
			for _, o := range []sift.Options{{}, {Step: math.MaxInt, Scales: math.MaxInt}, {Side: -1, Step: -1, Scales: -1}} {
				count := 0
				o.Start(func(rows matrix.Dense) {
					for _, row := range rows.RowViews() {
						count++
						d := row[sift.Descriptor:]
						if !matrix.Finite(row) || math.Abs(dot(d, d)-1) > 1e-5 || min(row[sift.X], row[sift.Y]) <= 0 || max(row[sift.X], row[sift.Y]) >= 1 {
							t.Fatalf("%s %v %+v: row %v", name, size, o, row)
						}
					}
				}).Add(picture(size[0], size[1], grey))
				if blank := name == "black" || size == [2]int{1, 1}; (count == 0) != blank {
					t.Errorf("%s %v %+v: %d rows", name, size, o, count)
				}
			}
		}
	}
}

func TestPixelsAreThoseOfTheSource(t *testing.T) {
	frame := picture(60, 40, waves)
	small := sift.Options{}.InPixels(frame)
	frame.SourceW, frame.SourceH = 240, 160
	large := sift.Options{}.InPixels(frame)
	for i, row := range small.RowViews() {
		want := append([]float32{4 * row[sift.X], 4 * row[sift.Y], 4 * row[sift.Scale]}, row[sift.Descriptor:]...)
		if !slices.Equal(large.Row(i), want) {
			t.Fatalf("row %d is %v, want %v", i, large.Row(i), want)
		}
	}
}

func TestEncodedPicturesAreNearestTheirOwnTexture(t *testing.T) {
	stripes := func(angle, phase float64) video.Frame {
		return picture(64, 64, func(x, y float64) float64 { return 128 + 90*math.Sin((x*math.Cos(angle)+y*math.Sin(angle))/2+phase) })
	}
	var features encode.Features = sift.Options{}
	sampler := encode.NewSampler(sift.Width, 1000, 1)
	features.Start(sampler.Add).Add(stripes(0, 0))
	features.Start(sampler.Add).Add(stripes(1.5, 0))
	for _, kind := range []encode.Kind{encode.Words, encode.Fisher} {
		vocabulary, err := encode.Fit(t.Context(), features.Layout(), sampler.Rows(), encode.Options{Kind: kind, Size: 8})
		if err != nil {
			t.Fatal(err)
		}
		vector := func(f video.Frame) []float32 {
			e := vocabulary.NewEncoder()
			features.Start(e.Add).Add(f)
			return e.Vector()
		}
		query := vector(stripes(0.1, 1))
		distance := func(f video.Frame) float64 {
			v := vector(f)
			return dot(query, query) - 2*dot(query, v) + dot(v, v)
		}
		if same, other := distance(stripes(0.12, 2)), distance(stripes(1.4, 1)); !(5*same < other) {
			t.Errorf("%s: squared distance %.3f to the same texture and %.3f to another", kind, same, other)
		}
	}
}

func BenchmarkImage(b *testing.B) {
	frame, count := picture(256, 256, waves), 0
	d := sift.Options{}.Start(func(rows matrix.Dense) { count += rows.Rows })
	for b.Loop() {
		d.Add(frame)
	}
	b.ReportMetric(float64(count/b.N), "rows")
}
