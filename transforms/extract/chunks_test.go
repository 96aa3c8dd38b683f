//go:build unix

package extract_test

import (
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/encode"
	"example.com/kinema/features/recording"
	"example.com/kinema/features/synth"
	"example.com/kinema/internal/files/filestest"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/stage"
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

// countStarts returns a function that tells how often ffmpeg has started since it was last called.
func countStarts(t *testing.T) func() int {
	dir := t.TempDir()
	t.Setenv("REAL", must(exec.LookPath("ffmpeg")))
	t.Setenv("STARTS", filepath.Join(dir, "starts"))
	t.Setenv("PATH", dir)
	check(os.WriteFile(filepath.Join(dir, "ffmpeg"), []byte("#!/bin/sh\necho >>\"$STARTS\"; exec \"$REAL\" \"$@\"\n"), 0o755))
	return func() int {
		lines, _ := os.ReadFile(filepath.Join(dir, "starts"))
		check(os.WriteFile(filepath.Join(dir, "starts"), nil, 0o666))
		return len(lines)
	}
}

// recorded returns a file of three chunks.
func recorded(t *testing.T, ranges ...dataset.Range) extract.File {
	f := extract.File{Path: filepath.Join(t.TempDir(), "jack.mp4"), ChunkSeconds: 2}
	check(synth.Clip{Action: "jack", W: 80, H: 60, Seconds: 6}.Save(t.Context(), f.Path))
	return with(f, ranges...)
}

func with(f extract.File, ranges ...dataset.Range) extract.File {
	f.Clips = nil
	for id, r := range ranges {
		f.Clips = append(f.Clips, extract.Clip{ID: id, Range: r})
	}
	return f
}

func TestMotionOfChunks(t *testing.T) {
	across := dataset.Range{StartFrame: 90, EndFrame: 120}
	file := recorded(t, dataset.Range{}, across, dataset.Range{Start: 1, End: 60}, dataset.Range{Start: 9})
	whole, cache := all((recording.File{Path: file.Path, ChunkSeconds: file.ChunkSeconds}).Motion(t.Context())), t.TempDir()
	starts := countStarts(t)
	expect := func(f extract.Features, from, to, wantStarts int) {
		t.Helper()
		if got := all(must(extract.LoadMotion(t.Context(), cache, f.Key))); !reflect.DeepEqual(got, whole[from:to]) {
			t.Errorf("frames %d to %d differ from those of a prediction", from, to)
		}
		if got := starts(); got != wantStarts || f.Cached != (got == 0) {
			t.Errorf("frames %d to %d: ffmpeg started %d times, want %d; %+v", from, to, got, wantStarts, f)
		}
	}
	// One start finds the file long, whose index this process has made already.
	expect(run(cache, with(file, across))[0], 90, 120, 1+2)
	expect(run(cache, with(file, dataset.Range{Start: 5}))[0], 125, 150, 1)
	got := runWith(extract.Motion, stage.Options{Cache: cache, Shards: 5}, file)
	expect(got[0], 0, 150, 3)
	expect(got[1], 90, 120, 0)
	if len(got) != 4 || !strings.Contains(got[2].Fault, "past the end") || !strings.Contains(got[3].Fault, "no frame") {
		t.Errorf("got %+v", got)
	}

	file.ChunkSeconds = 0
	if short := run(cache, file); starts() != 1 || short[0].Cached || short[2].Fault != got[2].Fault {
		t.Errorf("a short clip gives %+v, or ffmpeg did not start just once", short)
	}
}

func TestDescriptorsOfChunks(t *testing.T) {
	file, o := recorded(t, dataset.Range{Start: 3.8}, dataset.Range{Start: 4.2, End: 5.5}), stage.Options{Cache: t.TempDir(), Shards: 3}
	short := file
	short.ChunkSeconds = 0
	load := func(f extract.Features) matrix.Dense {
		return must(store.Load[matrix.Dense](t.Context(), o.Cache, store.Key(f.Key)))
	}

	e := &model.Encoding{Descriptors: model.NewDescriptors(model.Clips, model.Settings{})}
	sample := func(s beam.Scope, o stage.Options, files beam.PCollection) beam.PCollection {
		return extract.Sample(s, o, extract.Sampling{Descriptors: e.Descriptors, Rows: 500, Frames: 20}, files)
	}
	rows := load(runWith(sample, o, file)[0])
	if rows.Rows == 0 || !reflect.DeepEqual(rows, load(runWith(sample, o, short)[0])) {
		t.Error("chunks change a sample")
	}

	features := e.Descriptors.Features()
	e.Vocabulary = must(encode.Fit(t.Context(), features.Layout(), rows, encode.Options{Kind: encode.Fisher, Size: 2}))
	key := must(extract.Prepare(t.Context(), o.Cache, e))
	encoded := func(s beam.Scope, o stage.Options, files beam.PCollection) beam.PCollection {
		return extract.Encode(s, o, key, files)
	}
	file.Clips[0].Range = dataset.Range{}
	got := runWith(encoded, o, file)
	if !slices.Equal(load(got[0]).Data, must((recording.File{Path: file.Path, ChunkSeconds: file.ChunkSeconds}).Vector(t.Context(), features, e.Vocabulary))) {
		t.Error("the whole file's vector is not that of a prediction")
	}
	if !reflect.DeepEqual(load(got[1]), load(runWith(encoded, o, short)[1])) {
		t.Error("chunks change a range that lies within one")
	}
}

func TestRecordingsInABucket(t *testing.T) {
	file := recorded(t, dataset.Range{Start: 5})
	dir, want := filepath.Dir(file.Path), all((recording.File{Path: file.Path, ChunkSeconds: file.ChunkSeconds}).Motion(t.Context()))[125:]
	// Its second half repeats the timestamps of its first, so it cannot be sought.
	stream := must(exec.Command("ffmpeg", "-i", file.Path, "-c", "copy", "-f", "mpegts", "-").Output())
	check(os.WriteFile(filepath.Join(dir, "joined.ts"), slices.Repeat(stream, 2), 0o666))

	bucket, cache := filestest.Upload(t, dir, filestest.Bucket(t)), t.TempDir()
	file.Path = bucket + "/jack.mp4"
	joined := extract.File{Path: bucket + "/joined.ts", ChunkSeconds: 2, Clips: []extract.Clip{{ID: 1, Range: dataset.Range{StartFrame: 200, EndFrame: 210}}}}
	got := run(cache, file, joined)
	if !reflect.DeepEqual(all(must(extract.LoadMotion(t.Context(), cache, got[0].Key))), want) {
		t.Error("the motion differs from that of the local file")
	}
	if late := all(must(extract.LoadMotion(t.Context(), cache, got[1].Key))); len(late) != 10 || late[0].Index != 200 {
		t.Errorf("the joined recording gives %d frames", len(late))
	}
}
