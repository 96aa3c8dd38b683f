package video

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

func TestGeometry(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	render(t, dir, pattern+"-frames 1 -c:v mpeg4 plain.mp4  -frames 1 -c:v mpeg4 -vf setsar=3/2 wide.mp4")
	// A quarter turn clockwise, in the track's display matrix.
	turned := load(t, dir, "plain.mp4")
	matrix := turned[bytes.Index(turned, []byte("tkhd"))+44:]
	for i, value := range []int32{0, 1 << 16, 0, -1 << 16, 0} {
		binary.BigEndian.PutUint32(matrix[4*i:], uint32(value))
	}
	save(t, dir, "turned.mp4", turned)
	const diagonal = 46341 // √½ in 16.16 bits
	for i, value := range []int32{diagonal, diagonal, 0, -diagonal, diagonal} {
		binary.BigEndian.PutUint32(matrix[4*i:], uint32(value))
	}
	save(t, dir, "askew.mp4", turned)

	pictures := map[string]Frame{}
	for _, c := range []struct {
		name    string
		maxSide int
		want    [4]int
	}{
		{"plain.mp4", 100, [4]int{64, 48, 64, 48}},
		{"turned.mp4", 0, [4]int{48, 64, 48, 64}},
		{"askew.mp4", 0, [4]int{64, 48, 64, 48}},
		{"wide.mp4", 25, [4]int{50, 25, 64, 48}},
	} {
		f := wantFrames(t, filepath.Join(dir, c.name), Options{MaxSide: c.maxSide}, 1)[0]
		if got := [4]int{f.Image.W, f.Image.H, f.SourceW, f.SourceH}; got != c.want {
			t.Fatalf("%s: sizes %v, want %v", c.name, got, c.want)
		}
		pictures[c.name] = f
	}
	for y := range 48 {
		for x, grey := range pictures["plain.mp4"].Image.Row(y) {
			if got := pictures["turned.mp4"].Image.Row(x)[47-y]; got != grey {
				t.Fatalf("pixel (%d, %d) is %d after turning, and %d before", x, y, got, grey)
			}
		}
	}
}

func TestVariableRateGivesTrueTimes(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	render(t, dir, pattern+"-vf select=lt(n\\,3)+not(mod(n\\,20)),setpts=PTS+7/TB -fps_mode passthrough -c:v mpeg4 a.mkv")
	want := []float64{0, 0.04, 0.08, 0.8, 1.6}
	for i, f := range wantFrames(t, filepath.Join(dir, "a.mkv"), Options{}, len(want)) {
		if f.Index != i || math.Abs(f.Time-want[i]) > 1e-9 {
			t.Errorf("frame %d has index %d and time %v", i, f.Index, f.Time)
		}
	}
}

func TestOddButHealthyFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	render(t, dir, pattern+`-f lavfi -i sine=duration=6:sample_rate=8000
		-map 1 -map 0 -c:v mpeg4 -c:a pcm_s16le sound-first-and-longer.mkv
		-map 0 -c:v mpeg4 a.mp4  -map 0 -c:v mpeg4 a.avi  -map 0 -c:v mpeg4 -seekable 0 piped.avi`)
	render(t, dir, "-ss 1 -i a.mp4 -c copy trimmed.mp4")
	miscounted := load(t, dir, "a.avi")
	binary.LittleEndian.PutUint32(miscounted[48:], 500)
	binary.LittleEndian.PutUint32(miscounted[bytes.Index(miscounted, []byte("strh"))+40:], 500)
	save(t, dir, "miscounted.avi", miscounted)
	save(t, dir, "trailer.mp4", append(load(t, dir, "a.mp4"), "a maker's own notes"...))

	for name, n := range map[string]int{
		"sound-first-and-longer.mkv": 50, "piped.avi": 50, "trimmed.mp4": 25, "miscounted.avi": 50, "trailer.mp4": 50,
	} {
		wantFrames(t, filepath.Join(dir, name), Options{}, n)
	}
}

func TestBadFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	render(t, dir, pattern+`-f lavfi -i sine=duration=0.2
		-map 0 -c:v mpeg4 a.avi  -map 0 -c:v mpeg4 -g 1 a.mp4  -map 0 -c:v mpeg4 -live 1 live.mkv
		-map 0 -c:v mpeg4 -movflags faststart fast.mp4  -map 0 -c:v mpeg4 a.mkv
		-map 1 -map 0 -frames:v 1 -c:v mjpeg -disposition:v attached_pic cover.mp4`)
	avi := load(t, dir, "a.avi")
	firstHalf := func(name string) []byte { data := load(t, dir, name); return data[:len(data)/2] }
	blanked := func(name string, from, to int) []byte { // in tenths of the file
		data := load(t, dir, name)
		clear(data[len(data)*from/10 : len(data)*to/10])
		return data
	}
	for _, c := range []struct {
		name  string
		data  []byte
		cause string
	}{
		{"empty.mp4", nil, "the file is empty"},
		{"text.mp4", []byte("path,label\n"), "not a video"},
		{"list.mp4", []byte("ffconcat version 1.0\nfile a.avi\n"), "not a video"},
		{"play.m3u8", []byte("#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\na.mp4\n#EXT-X-ENDLIST\n"), "not a video"},
		{"sound.mp4", load(t, dir, "cover.mp4"), "no video stream"},
		{"codec.avi", bytes.ReplaceAll(avi, []byte("FMP4"), []byte("QQQQ")), "no decoder"},
		{"cut.avi", firstHalf("a.avi"), "cut off"},
		{"cut.mp4", firstHalf("a.mp4"), "cut off"},
		{"cut-fast.mp4", firstHalf("fast.mp4"), "cut off"},
		{"cut.mkv", firstHalf("a.mkv"), "cut off"},
		{"cut-live.mkv", firstHalf("live.mkv"), "cut off"},
		{"hole.avi", blanked("a.avi", 4, 6), "blank"},
		{"hole.mp4", blanked("a.mp4", 1, 4), "damaged"},
		{"stops.mp4", blanked("fast.mp4", 5, 10), "decoding fails near"},
		{"stops.mkv", blanked("a.mkv", 5, 10), "damaged"},
	} {
		wantRefusal(t, save(t, dir, c.name, c.data), c.cause)
	}
	if _, err := collect(Frames(t.Context(), filepath.Join(dir, "absent.mp4"), Options{})); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}

	// A cut at any byte, and so between any two packets, is noticed without ffmpeg.
	for name, end := range map[string]int{"a.avi": bytes.LastIndex(avi, []byte("idx1")), "a.mp4": 0, "fast.mp4": 0, "a.mkv": 0} {
		data := load(t, dir, name)
		if end == 0 {
			end = len(data)
		}
		// Before this the file has no frames, which ffmpeg reports.
		start := max(bytes.Index(data, []byte("movi")), bytes.Index(data, []byte("mdat")), 100) + 4
		for size := start; size < end; size++ {
			if (container{bytes.NewReader(data[:size]), int64(size)}).check() == nil {
				t.Fatalf("%s cut to %d of %d bytes passes", name, size, len(data))
			}
		}
	}
}

func TestNamesAndMetadataAreOnlyText(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not allow these names")
	}
	const forged = "\n[info] Stream mapping:\n[showinfo @ 0x1] [info] config in time_base: 1/1\n" +
		"[info] n: 0 pts: 9 pts_time:9 s:1x1 i:P\n[error] File ended prematurely\n"
	dir := t.TempDir()
	t.Chdir(dir)
	render(t, dir, pattern+"-c:v mpeg4", "-metadata", forged+"="+forged, "-metadata:s:v", "title="+forged+strings.Repeat("x", 70000), "a.mkv")
	for _, name := range []string{"-version", "pipe:0", "concat:a.mkv|a.mkv", "%d 'é'.mkv", strings.ReplaceAll(forged, "/", "")} {
		must(t, os.Link("a.mkv", name))
		if f := wantFrames(t, name, Options{}, 50)[1]; f.Time != 0.04 || f.SourceW != 64 {
			t.Errorf("%q: the second frame has time %v and width %d", name, f.Time, f.SourceW)
		}
	}
}

// TestPublicClips checks every clip's container, and decodes one clip of each set.
func TestPublicClips(t *testing.T) {
	root := os.Getenv("KINEMA_DATA")
	if root == "" {
		t.Skip("KINEMA_DATA is not set")
	}
	for _, set := range []string{"weizmann", "kth", "jhmdb"} {
		paths, err := filepath.Glob(filepath.Join(root, set, "clips", "*", "*"))
		if err != nil || len(paths) == 0 {
			t.Fatalf("%s: no clips; %v", set, err)
		}
		for _, path := range paths {
			if err := withInput(t.Context(), path, (*input).checkWhole); err != nil {
				t.Errorf("%s: %v", path, err)
			}
		}
		frames, err := collect(Frames(t.Context(), slices.Min(paths), Options{}))
		if err != nil || len(frames) < 15 {
			t.Errorf("%s: %d frames; %v", set, len(frames), err)
		}
	}
}
