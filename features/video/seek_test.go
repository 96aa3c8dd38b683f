package video

import (
	"bytes"
	"errors"
	"image"
	"math"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/files/filestest"
)

func sameFrame(a, b Frame) bool {
	return a.Index == b.Index && math.Abs(a.Time-b.Time) < 1e-9 && bytes.Equal(a.Image.Pix, b.Image.Pix)
}

func TestSeekingGivesTheFramesOfAFullRead(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	const x264 = " -c:v libx264 -preset veryfast -g 40 "
	const uneven = ` -vf select=lt(mod(n*n\,17)\,9),setpts=PTS+7/TB -fps_mode passthrough `
	render(t, dir, "-f lavfi -i testsrc2=size=32x32:rate=30000/1001:duration=12 -f lavfi -i sine=duration=13:sample_rate=8000"+
		x264+"a.mp4"+x264+"-c:a aac a.ts -an"+x264+"a.avi -an -c:v mpeg4 -bf 2 b.avi -an -c:v mpeg2video -bf 2 a.mpg -an"+x264+"a.h264"+
		" -an"+uneven+x264+"uneven.mkv -an"+uneven+x264+"-x264-params open-gop=1 uneven.mp4 -an -r 25 -frames 200 %d.png")
	render(t, dir, "-ss 1.1 -i a.mp4 -c copy trimmed.mp4")
	save(t, dir, "joined.ts", bytes.Repeat(load(t, dir, "a.ts"), 2))

	for name, seekable := range map[string]bool{
		"a.mp4": true, "a.ts": true, "a.avi": true, "b.avi": true, "a.mpg": true, "uneven.mkv": true, "uneven.mp4": true,
		"trimmed.mp4": true, ".": true, "a.h264": false, "joined.ts": false,
	} {
		path := filepath.Join(dir, name)
		index, err := Scan(t.Context(), path)
		must(t, err)
		if got := len(index.Times) > 0; got != seekable && name != "a.h264" { // which depends on ffmpeg's version
			t.Errorf("%s: seekable is %v", name, got)
		}
		all, err := collect(Frames(t.Context(), path, Options{Rate: 20}))
		must(t, err)
		for _, start := range []float64{0, all[len(all)/2].Time, 7.77} {
			got, err := collect(Frames(t.Context(), path, Options{Rate: 20, Start: start, Index: index}))
			want := slices.DeleteFunc(slices.Clone(all), func(f Frame) bool { return f.Time < start })
			if err != nil || len(want) == 0 || !slices.EqualFunc(got, want, sameFrame) {
				t.Errorf("%s from %v s: %d frames differ from the %d of a full read; %v", name, start, len(got), len(want), err)
			}
		}
	}
}

func TestLateStartPassesOverDamageAndMeetsItsOwn(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	render(t, dir, "-f lavfi -i testsrc2=size=32x32:duration=60 -c:v mpeg4 -movflags faststart a.mp4")
	data := load(t, dir, "a.mp4")
	clear(data[len(data)*3/10 : len(data)*4/10])
	path := save(t, dir, "a.mp4", data)
	if first := wantFrames(t, path, Options{Start: 58}, 50)[0]; first.Index != 58*25 || first.Time != 58 {
		t.Errorf("the first frame is number %d, at %v s", first.Index, first.Time)
	}
	index, err := Scan(t.Context(), path)
	must(t, err)
	if frames, err := collect(Frames(t.Context(), path, Options{Start: 5, Index: index})); !errors.As(err, new(*Error)) || frames[len(frames)-1].Time > 25 {
		t.Errorf("%d frames, then %v", len(frames), err)
	}
	if frames, err := collect(Frames(t.Context(), path, Options{Longest: 59})); len(frames) > 0 || !errors.Is(err, ErrLong) || errors.As(err, new(*Error)) {
		t.Errorf("%d frames, then %v", len(frames), err)
	}
}

func TestCrop(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	render(t, dir, pattern+"-frames 1 -c:v mpeg4 a.mp4  -frames 1 a.png  -frames 1 -c:v mpeg4 -vf setsar=2 wide.mp4")
	crop := image.Rect(7, 5, 40, 26)
	for _, name := range []string{"a.mp4", "a.png"} {
		path := filepath.Join(dir, name)
		whole, part := wantFrames(t, path, Options{}, 1)[0], wantFrames(t, path, Options{Crop: crop}, 1)[0]
		if part.Shown() != crop || part.SourceW != 64 || part.Image.W != 33 || part.Image.H != 21 {
			t.Fatalf("%s shows %v in %d×%d", name, part.Shown(), part.Image.W, part.Image.H)
		}
		for y := range part.Image.H {
			if !bytes.Equal(part.Image.Row(y), whole.Image.Row(y + 5)[7:40]) {
				t.Errorf("%s: row %d differs", name, y)
			}
		}
		for _, outside := range []image.Rectangle{image.Rect(40, 0, 70, 9), image.Rect(0, 0, 99, 99), image.Rect(-1, 0, 9, 9)} {
			if _, err := collect(Frames(t.Context(), path, Options{Crop: outside})); !errors.As(err, new(*Error)) || !strings.Contains(err.Error(), "64×48") {
				t.Errorf("%s, %v: %v", name, outside, err)
			}
		}
	}
	wide := wantFrames(t, filepath.Join(dir, "wide.mp4"), Options{Crop: image.Rect(80, 8, 120, 28)}, 1)[0]
	if wide.Shown() != image.Rect(40, 8, 60, 28) || wide.Image.W != 40 || wide.Image.H != 20 {
		t.Errorf("wide pixels: %v in %d×%d", wide.Shown(), wide.Image.W, wide.Image.H)
	}
}

func TestBucket(t *testing.T) {
	dir := t.TempDir()
	render(t, dir, pattern+"-c:v mpeg4 a.mp4  -c:v mpeg4 a.mkv  -frames 12 %d.png")
	save(t, dir, "list.mp4", []byte("ffconcat version 1.0\nfile a.mp4\n"))
	bucket := filestest.Upload(t, dir, filestest.Bucket(t)+"/clips")
	proxy := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("ffmpeg used the proxy") }))
	defer proxy.Close()
	t.Setenv("http_proxy", proxy.URL)
	t.Setenv("no_proxy", "")
	for name, n := range map[string]int{"a.mp4": 50, "a.mkv": 50, "3.png": 1, "": 12} {
		if !slices.EqualFunc(wantFrames(t, files.Join(bucket, name), Options{}, n), wantFrames(t, filepath.Join(dir, name), Options{}, n), sameFrame) {
			t.Errorf("%q differs", name)
		}
	}
	wantRefusal(t, bucket+"/list.mp4", "not a video")
	wantRefusal(t, bucket+"/absent.mp4", "no such file")
}

func TestLongRecordingInABucket(t *testing.T) {
	dir := t.TempDir()
	render(t, dir, "-f lavfi -i testsrc2=size=320x240:duration=20 -c:v rawvideo -pix_fmt uyvy422 a.mov")
	size := len(load(t, dir, "a.mov"))
	location := filestest.Upload(t, dir, filestest.Bucket(t)) + "/a.mov"
	proxy := filestest.NewProxy(t)
	index, err := Scan(t.Context(), filepath.Join(dir, "a.mov"))
	must(t, err)
	late := Options{Start: 19, Index: index, MaxSide: 24}
	if !slices.EqualFunc(wantFrames(t, location, late, 25), wantFrames(t, filepath.Join(dir, "a.mov"), late, 25), sameFrame) {
		t.Error("the frames differ")
	}
	if got := proxy.Traffic().Downloaded; got == 0 || got > size/2 {
		t.Errorf("%d of %d bytes were downloaded", got, size)
	}

	proxy.Inject(func(r *http.Request) filestest.Fault {
		if strings.HasPrefix(r.Header.Get("Range"), "bytes=2") { // the fourth block
			return http.StatusServiceUnavailable
		}
		return filestest.None
	})
	frames, readErr := collect(Frames(t.Context(), location, Options{MaxSide: 24}))
	_, scanErr := Scan(t.Context(), location)
	for _, err := range []error{readErr, scanErr} {
		if len(frames) == 0 || !errors.Is(err, files.ErrStorage) || errors.As(err, new(*Error)) {
			t.Errorf("an outage after %d frames gives %v", len(frames), err)
		}
	}
}

func FuzzPackets(f *testing.F) {
	f.Add("#tb 0: 1/25\n0, -1, 0, 1, 9, 0xab\n0, 0, 2, 1, 9, 0xab, F=0x0\n0, 1, 1, 1, 9, 0xab, F=0x0\n")
	f.Fuzz(func(t *testing.T, text string) {
		p := readPackets(strings.NewReader(text))
		p.longestStep = maxPause
		if times := p.index([]float64{0}).Times; !slices.IsSorted(times) || slices.ContainsFunc(times, math.IsNaN) {
			t.Fatalf("times %v", times)
		}
	})
}
