package recording_test

import (
	"context"
	"errors"
	"fmt"
	"image"
	"iter"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/efros"
	"example.com/kinema/features/encode"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/recording"
	"example.com/kinema/features/synth"
	"example.com/kinema/features/trajectory"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func all[T any](stream iter.Seq2[T, error]) (values []T) {
	for value, err := range stream {
		values = append(values, must(value, err))
	}
	return values
}

var jack = synth.Clip{Action: "jack", W: 80, H: 60, Seconds: 12}

func saved(t *testing.T, c synth.Clip) string {
	path := filepath.Join(t.TempDir(), "a.mp4")
	check(c.Save(t.Context(), path))
	return path
}

func cosine(a, b []float32) float64 {
	return float64(simd.Dot(a, b)) / math.Sqrt(float64(simd.Dot(a, a)*simd.Dot(b, b)))
}

func ExampleFile_Motion() {
	dir, _ := os.MkdirTemp("", "")
	defer func() { _ = os.RemoveAll(dir) }()
	ctx, path := context.Background(), filepath.Join(dir, "wave.mp4")
	_ = synth.Clip{Action: "wave"}.Save(ctx, path)

	seen := 0
	for m, err := range (recording.File{Path: path}).Motion(ctx) {
		if err == nil && m.Found() {
			seen++
		}
	}
	fmt.Println(seen, "frames show a figure")
	// Output: 50 frames show a figure
}

func TestEveryFrameOfARangeIsInATouchedChunk(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		index := &video.Index{Times: []float64{0}}
		for range random.IntN(600) {
			index.Times = append(index.Times, index.Times[len(index.Times)-1]+[]float64{0.04, 0.04, 0.1, 0.02, 3 * random.Float64()}[random.IntN(5)])
		}
		chunks := recording.File{ChunkSeconds: 1 + 9*random.Float64()}.Chunks(index)
		r := dataset.Range{Start: index.Times[random.IntN(len(index.Times))], EndFrame: random.IntN(len(index.Times))}
		var want []int
		for frame, time := range index.Times {
			places, _ := recording.Touched(chunks, dataset.Range{StartFrame: frame, EndFrame: frame + 1})
			if len(places) != 1 {
				t.Fatalf("frame %d is in chunks %v", frame, places)
			}
			if r.Contains(frame, time) {
				want = append(want, places[0])
			}
		}
		if got, fault := recording.Touched(chunks, r); !slices.Equal(got, slices.Compact(want)) || (fault == nil) != (want != nil) {
			t.Fatalf("%v touches %v, want %v; %v", r, got, slices.Compact(want), fault)
		}
	}
}

func TestChunkedMotionIsCloseToThatOfOneRead(t *testing.T) {
	t.Parallel()
	path := saved(t, jack)
	whole := all(efros.Describe(efros.Sightings(t.Context(), path, efros.Rate, nil), nil))
	if !reflect.DeepEqual(all(recording.File{Path: path}.Motion(t.Context())), whole) {
		t.Error("a short clip's motion has changed")
	}
	chunked, likeness := all(recording.File{Path: path, ChunkSeconds: 4}.Motion(t.Context())), 0.0
	if len(chunked) != len(whole) || !reflect.DeepEqual(chunked[:100], whole[:100]) {
		t.Fatalf("%d frames, want %d, with the first chunk's unchanged", len(chunked), len(whole))
	}
	for i, m := range chunked {
		if m.Index != i || m.Time != whole[i].Time || !m.Found() {
			t.Fatalf("frame %d is number %d at %v s; found %v", i, m.Index, m.Time, m.Found())
		}
		likeness += cosine(m.Image.Data, whole[i].Image.Data) / float64(len(whole))
	}
	if likeness < 0.98 {
		t.Errorf("the mean cosine is %v", likeness)
	}
}

func TestBoxesAndFrameNumbersStayExactAtAVariableRateAndInACrop(t *testing.T) {
	t.Parallel()
	path, crop := filepath.Join(t.TempDir(), "uneven.mkv"), image.Rect(10, 0, 70, 60)
	check(exec.Command("ffmpeg", "-i", saved(t, jack), "-vf", `select=lt(mod(n*n\,17)\,9)`, "-fps_mode", "passthrough", "-c:v", "mpeg4", path).Run())
	frames, boxes := all(video.Frames(t.Context(), path, video.Options{})), map[int]plane.Rect{}
	for _, f := range frames {
		boxes[f.Index], _ = jack.Box(f.Time)
	}
	file := recording.File{Path: path, Boxes: boxes, Crop: crop}
	whole := all(file.Motion(t.Context()))

	file.ChunkSeconds = 3
	chunks, r := file.Chunks(must(video.Scan(t.Context(), path))), dataset.Range{StartFrame: len(frames) - 60, EndFrame: len(frames) - 9}
	var got []efros.Motion
	places := must(recording.Touched(chunks, r))
	for _, place := range places {
		check(chunks[place].Motion(t.Context(), []dataset.Range{r}, func(_ int, motions []efros.Motion, fault error) error {
			got = append(got, motions...)
			return fault
		}))
	}
	if !slices.Equal(places, []int{2, 3}) || !reflect.DeepEqual(got, whole[r.StartFrame:r.EndFrame]) {
		t.Errorf("chunks %v give %d frames, unlike those of one read", places, len(got))
	}
	s := all(file.Sightings(t.Context(), r, true))[0]
	if want := boxes[s.Index]; s.Index == 0 || s.Index > r.StartFrame || s.Colour == nil || s.Box.X != want.X-10 || math.Abs(float64(s.SourceBox().X-want.X)) > 1e-4 {
		t.Errorf("frame %d has the box %v for %v", s.Index, s.Box, want)
	}
}

func TestChunkedVectorsAndWindows(t *testing.T) {
	t.Parallel()
	clip, features := jack, trajectory.Options{Sided: true}
	clip.Seconds = 7
	path, sample := saved(t, clip), matrix.Dense{Cols: features.Layout().Width}
	check(encode.Describe(t.Context(), path, features, func(rows matrix.Dense) {
		sample.Rows, sample.Data = sample.Rows+rows.Rows, append(sample.Data, rows.Data...)
	}))
	v := must(encode.Fit(t.Context(), features.Layout(), sample, encode.Options{Kind: encode.Words, Size: 8}))
	oneRead := v.NewEncoder()
	oneRead.Add(sample)
	if !slices.Equal(must(recording.File{Path: path}.Vector(t.Context(), features, v)), oneRead.Vector()) {
		t.Error("a short clip's vector has changed")
	}

	file := recording.File{Path: path, ChunkSeconds: 2.5}
	chunked, total := must(file.Vector(t.Context(), features, v)), v.NewEncoder()
	for _, c := range file.Chunks(must(video.Scan(t.Context(), path))) {
		check(c.Encode(t.Context(), features, v, []dataset.Range{{}}, func(_ int, e *encode.Encoder, fault error) error {
			total.Merge(e.Sums())
			return fault
		}))
	}
	if !slices.Equal(total.Vector(), chunked) {
		t.Error("the chunks do not add up to the whole")
	}
	// No row is lost or counted twice at a chunk's edge.
	count := func(e *encode.Encoder) (n float64) {
		for _, sum := range e.Sums() {
			n += float64(sum)
		}
		return n
	}
	if share, likeness := count(total)/count(oneRead), cosine(chunked, oneRead.Vector()); math.Abs(share-1) > 0.04 || likeness < 0.99 {
		t.Errorf("chunks give %.3f of the rows of one read, and a cosine of %.3f", share, likeness)
	}

	windows := func(f recording.File) []recording.Window {
		return all(recording.Windows(t.Context(), f, features, v, 1.2, func(w recording.Window) (recording.Window, error) { return w, nil }))
	}
	inOne, inChunks := windows(recording.File{Path: path}), windows(file)
	if len(inOne) != 35 || len(inChunks) != 35 {
		t.Fatalf("%d windows, and %d in chunks", len(inOne), len(inChunks))
	}
	for i, w := range inChunks {
		if likeness := cosine(w.Vector, inOne[i].Vector); w.Index != 5*i || w.LastIndex != 5*i+4 || w.Still || likeness < 0.9 {
			t.Errorf("window %d has frames %d to %d, and a cosine of %.3f with that of one read; still: %v", i, w.Index, w.LastIndex, likeness, w.Still)
		}
	}
}

func TestRangesPastTheEnd(t *testing.T) {
	t.Parallel()
	path := saved(t, synth.Clip{W: 32, H: 24})
	ranges := []dataset.Range{{End: 2.9}, {EndFrame: 55}, {Start: 1, End: 3.1}, {EndFrame: 90}, {Start: 2.5}}
	want := []string{"<nil>", "<nil>", "has 50 frames and lasts 2.0 s", "runs past the end", "no frame"}
	chunks := recording.File{}.Chunks(must(video.Scan(t.Context(), path)))
	check(recording.File{Path: path}.Short().Motion(t.Context(), ranges, func(i int, _ []efros.Motion, fault error) error {
		if _, planned := recording.Touched(chunks, ranges[i]); !strings.Contains(fmt.Sprint(fault), want[i]) || fmt.Sprint(planned) != fmt.Sprint(fault) {
			t.Errorf("%v: got %v and, from the index, %v; want %s", ranges[i], fault, planned, want[i])
		}
		want[i] = ""
		return nil
	}))
	if slices.Max(want) != "" {
		t.Errorf("no answer for %q", want)
	}
}

func TestDamageInALaterChunkIsTheFilesFault(t *testing.T) {
	t.Parallel()
	path := saved(t, jack)
	data := must(os.ReadFile(path))
	clear(data[len(data)*6/10 : len(data)*7/10])
	check(os.WriteFile(path, data, 0o666))
	var last error
	for _, last = range (recording.File{Path: path, ChunkSeconds: 4}).Motion(t.Context()) {
		continue
	}
	if fault, ok := errors.AsType[*video.Error](last); !ok || !strings.Contains(fault.Error(), "damaged") {
		t.Errorf("got %v", last)
	}
}
