package video

import (
	"fmt"
	"image"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
)

// wantSameTogether reads files in one batch and each alone, and returns whether the batch served.
func wantSameTogether(t *testing.T, o Options, dir string, names ...string) bool {
	t.Helper()
	batch := &Batch{failures: new(atomic.Int32)}
	for _, name := range names {
		batch.paths = append(batch.paths, filepath.Join(dir, name))
	}
	for _, name := range names {
		o.Batch = nil
		want, wantErr := collect(Frames(t.Context(), filepath.Join(dir, name), o))
		o.Batch = batch
		if got, err := collect(Frames(t.Context(), filepath.Join(dir, name), o)); !reflect.DeepEqual(got, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
			t.Errorf("%q among %q: %d frames and %v, and alone %d and %v", name, names, len(got), err, len(want), wantErr)
		}
	}
	return batch.failures.Load() < 0
}

func TestABatchChangesNoFrame(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no batches")
	}
	t.Parallel()
	dir := t.TempDir()
	render(t, dir, pattern+`-f lavfi -i sine=duration=3:sample_rate=8000 -itsoffset 0.5 `+pattern+`
		-map 0 -c:v libx264 plain.mp4  -map 0 -frames 3 -c:v mjpeg -s 37x21 odd.avi  -map 0 -c:v mpeg4 -vf setsar=3/2 wide.mp4
		-map 0 -c:v ffv1 -pix_fmt yuv444p10le -frames 9 deep.mkv  -map 0 -frames 9 palette.gif
		-map 0 -vf select=lt(n\,3)+not(mod(n\,20)),setpts=PTS+7/TB -fps_mode passthrough -c:v mpeg4 variable.mkv
		-map 1 -map 2 -c:v mpeg4 -c:a pcm_s16le late.mkv  -map 1 -map 2 -c:v mpeg2video -ar 32000 late.ts
		-map 0 -vf setfield=tff -c:v mpeg2video -flags +ilme+ildct fields.mpg`)
	forms := strings.Fields("plain.mp4 odd.avi wide.mp4 deep.mkv palette.gif variable.mkv late.mkv late.ts fields.mpg")
	for _, o := range []Options{{Longest: 2.5}, {MaxSide: 20, Rate: 10, Colour: true, Crop: image.Rect(2, 3, 30, 20), Start: 0.1}} {
		if !wantSameTogether(t, o, dir, forms...) {
			t.Errorf("with %+v, healthy files were each read alone", o)
		}
	}
}

func TestABatchPassesNoFaultOn(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no batches")
	}
	t.Parallel()
	dir := t.TempDir()
	render(t, dir, pattern+"-c:v mpeg4 -g 1 good.mp4  -c:v mpeg4 other.avi  -c:v mpeg2video a.ts  -c:v mpeg2video -s 32x48 b.ts  -frames 1 -s 640x360 large.mp4")
	hole := load(t, dir, "good.mp4")
	clear(hole[len(hole)/10 : len(hole)*4/10])
	save(t, dir, "hole.mp4", hole)
	save(t, dir, "text.mp4", []byte("path,label\n"))
	save(t, dir, "resized.ts", append(load(t, dir, "a.ts"), load(t, dir, "b.ts")...))
	unusual := []string{"hole.mp4", "text.mp4", "resized.ts", "large.mp4", "\n[info] Stream mapping:\n", "\n[info] Input #2, avi\n[info]   Duration: 09:00:00.00\n"}
	for _, name := range unusual[4:] {
		must(t, os.Link(filepath.Join(dir, "good.mp4"), filepath.Join(dir, name)))
	}
	for _, name := range unusual {
		if wantSameTogether(t, Options{Longest: 60}, dir, "good.mp4", name, "other.avi") {
			t.Errorf("%q was read in a batch", name)
		}
	}
}

func TestBatchesTakeTurns(t *testing.T) {
	cores := runtime.GOMAXPROCS(0)
	batches := Batches(make([]string, (batchFiles+1)*cores))
	if first, last := batches[0], batches[len(batches)-1]; len(first.paths) != batchFiles || len(last.paths) != 1 || first != batches[cores] || cores > 1 && first == batches[1] {
		t.Errorf("the first batch has %d files, and the last %d", len(first.paths), len(last.paths))
	}
}

func FuzzDealOut(f *testing.F) {
	f.Add("[info] Input #0, avi\n[info] Input #1, avi\n[info] Stream mapping:\n[a] config in time_base: 1/25\n[b] config in time_base: 1/25\n[b] n: 0 pts: 0 s:2x2 i:P\n")
	f.Fuzz(func(t *testing.T, text string) {
		logs := []*decodeLog{{filterName: "[a]", stamps: make(chan stamp, 4)}, {filterName: "[b]", stamps: make(chan stamp, 4)}}
		if dealOut(text, logs) && (!logs[0].opened || !logs[1].opened) {
			t.Error("a file that ffmpeg never opened was taken")
		}
	})
}
