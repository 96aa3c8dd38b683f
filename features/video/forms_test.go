package video

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math"
	"path/filepath"
	"slices"
	"testing"

	"example.com/kinema/features/plane"
)

// apart returns the mean difference between two pictures, or infinity if their sizes differ.
func apart(a, b plane.Bytes) (mean float64) {
	if a.W != b.W || a.H != b.H {
		return math.Inf(1)
	}
	for i, grey := range a.Pix {
		mean += math.Abs(float64(grey)-float64(b.Pix[i])) / float64(len(a.Pix))
	}
	return mean
}

// wantSameBySeeking checks that a read from a time on gives the frames of a full read.
func wantSameBySeeking(t *testing.T, path string, o Options, start float64) {
	t.Helper()
	want, err := collect(Frames(t.Context(), path, o))
	must(t, err)
	want = slices.DeleteFunc(want, func(f Frame) bool { return f.Time < start-timeSlack })
	o.Start = start
	if o.Index, err = Scan(t.Context(), path); err != nil || len(o.Index.Times) == 0 {
		t.Fatalf("%s cannot be sought: %v", filepath.Base(path), err)
	}
	if !slices.EqualFunc(wantFrames(t, path, o, len(want)), want, sameFrame) {
		t.Errorf("%s has other frames from %v s", filepath.Base(path), start)
	}
}

func TestFormsOfOnePicture(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	const x265 = " -pix_fmt yuv420p10le -c:v libx265 -preset ultrafast -x265-params log-level=error:qp=4 "
	// Grey rises by 2 a column and by 1 a row.
	render(t, dir, "-f lavfi -i nullsrc=size=64x48:duration=0.12,format=gray,geq=lum=30+2*X+Y,scale=in_range=full:out_range=limited,format=yuv420p"+
		x265+"ten.mp4  -vf scale=out_range=full -pix_fmt yuvj420p -c:v mjpeg -q:v 1 full.avi  -vf format=gray a.gif"+
		" -vf scale=63:47 -c:v ffv1 odd.mkv  -vf scale=32:48 -c:v ffv1 wide.mkv  -vf scale=40:30 -c:v ffv1 small.mkv"+
		" -frames 1 -c:v ffv1 one.mkv  -frames 1 -vf scale=3840:2160:flags=fast_bilinear,setsar=1 -c:v mpeg4 -q:v 2 4k.mp4")
	for _, c := range []struct {
		name         string
		frames, w, h int
	}{
		{"ten.mp4", 3, 64, 48}, {"full.avi", 3, 64, 48}, {"a.gif", 3, 64, 48}, {"odd.mkv", 3, 63, 47},
		{"wide.mkv", 3, 64, 48}, {"small.mkv", 3, 40, 30}, {"one.mkv", 1, 64, 48}, {"4k.mp4", 1, 85, 48},
	} {
		want := plane.New[uint8](c.w, c.h)
		for i := range want.Pix {
			x, y := (float64(i%c.w)+0.5)*64/float64(c.w)-0.5, (float64(i/c.w)+0.5)*48/float64(c.h)-0.5
			want.Pix[i] = uint8(30.5 + 2*x + y)
		}
		got := wantFrames(t, filepath.Join(dir, c.name), Options{MaxSide: 48, Rate: 25}, c.frames)[0].Image
		if off := apart(got, want); off > 2 {
			t.Errorf("%s is %d×%d, and %.1f grey levels off", c.name, got.W, got.H, off)
		}
	}
	wantRefusal(t, save(t, dir, "vast.y4m", []byte("YUV4MPEG2 W12000 H12000 F25:1 Cmono\nFRAME\n")), "more than 128 million pixels")
}

func TestTimesAreAPlayers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	const late = " -vf setpts=PTS+1.6/TB -fps_mode passthrough -c:v mpeg2video "
	render(t, dir, pattern+"-f lavfi -i sine=duration=4"+late+"late.mp4"+late+"-c:a mp2 late.mkv"+late+"late.ts"+late+"-an silent.ts"+
		" -c:v mpeg4 -c:a aac together.mkv  -c:v mpeg2video together.ts  -af asetpts=PTS+1/TB -c:v mpeg4 late-sound.mp4"+
		" -an -r 24000/1001 -c:v mpeg4 film.mp4  -an -vf fps=240 -c:v mpeg4 fast.mov  -vf fps=10 a.gif  -map 1 -map 0 -c:v mpeg4 plain.mp4")
	render(t, dir, "-ss 0.6 -i plain.mp4 -c copy edited.mp4  -i plain.mp4 -frames 1 cover.jpg")
	render(t, dir, "-i cover.jpg -i plain.mp4 -map 0 -map 1:v -c copy -disposition:0 attached_pic cover.mp4")
	for _, c := range []struct {
		name        string
		first, rate float64
	}{
		{"late.mp4", 1.6, 25}, {"late.mkv", 1.6, 25}, {"late.ts", 1.6, 25},
		{"silent.ts", 0, 25}, {"together.mkv", 0, 25}, {"together.ts", 0, 25}, {"late-sound.mp4", 0, 25},
		{"edited.mp4", 0, 25}, {"cover.mp4", 0, 25}, {"film.mp4", 0, 24000.0 / 1001}, {"fast.mov", 0, 240}, {"a.gif", 0, 10},
	} {
		path := filepath.Join(dir, c.name)
		frames, err := collect(Frames(t.Context(), path, Options{}))
		if err != nil || len(frames) < 20 || math.Abs(frames[0].Time-c.first) > 0.015 { // MP2 starts 0.011 s early
			t.Fatalf("%s: %d frames, from %v s; %v", c.name, len(frames), frames[0].Time, err)
		}
		for i, f := range frames {
			if f.First != frames[0].Time || math.Abs(f.Time-f.First-float64(i)/c.rate) > 1e-6 {
				t.Fatalf("%s: frame %d is at %v s, and says that the first is at %v s", c.name, i, f.Time, f.First)
			}
		}
		if c.first > 0 {
			wantSameBySeeking(t, path, Options{Rate: 10}, 0)
			wantSameBySeeking(t, path, Options{Rate: 10}, 2.7)
		}
	}
	// The edit list hides 15 frames, though the file holds some of them.
	if edited := wantFrames(t, filepath.Join(dir, "edited.mp4"), Options{}, 35); apart(edited[0].Image, wantFrames(t, filepath.Join(dir, "plain.mp4"), Options{}, 50)[15].Image) > 0 {
		t.Error("the edited clip begins with another picture")
	}
	for i, f := range wantFrames(t, filepath.Join(dir, "fast.mov"), Options{Rate: 30}, 60) {
		if f.Index != 8*i {
			t.Fatalf("frame %d of 30 a second is number %d of 240", i, f.Index)
		}
	}
}

func TestInterlacedFramesShowOneMoment(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	// A bar moves 4 pixels from one field to the next.
	const bar = `-f lavfi -i nullsrc=size=128x32:rate=50:duration=2,format=gray,geq=lum=40+160*lt(mod(X+400-4*N\,128)\,32),format=yuv420p`
	const mpeg2 = " -c:v mpeg2video -q:v 1 -g 10 "
	render(t, dir, bar+" -vf framestep=2"+mpeg2+"plain.ts"+
		" -vf interlace=tff:lowpass=0 -flags +ildct+ilme"+mpeg2+"top.ts  -vf interlace=bff:lowpass=0 -flags +ildct+ilme"+mpeg2+"bottom.mkv")
	save(t, dir, "mixed.ts", append(load(t, dir, "plain.ts"), load(t, dir, "top.ts")...))
	plain := wantFrames(t, filepath.Join(dir, "plain.ts"), Options{}, 50)
	for name, n := range map[string]int{"top.ts": 50, "bottom.mkv": 50, "mixed.ts": 100} {
		for i, f := range wantFrames(t, filepath.Join(dir, name), Options{}, n) {
			// Combed edges would be 5 grey levels off.
			if off := apart(f.Image, plain[i%50].Image); off > 1 && i%50 > 0 || f.Index != i || math.Abs(f.Time-float64(i)/25) > 1e-6 {
				t.Errorf("%s: frame %d has number %d and time %v, and is %.1f grey levels off", name, i, f.Index, f.Time, off)
			}
		}
	}
	wantSameBySeeking(t, filepath.Join(dir, "top.ts"), Options{}, 1.3)
}

func TestPictureThatChangesSizeKeepsItsShape(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	var joined []byte
	for _, size := range []string{"64x48", "128x96", "48x64"} {
		render(t, dir, "-f lavfi -i color=white:duration=1:size="+size+" -c:v libx264 -preset ultrafast -g 5 -y part.h264")
		joined = append(joined, load(t, dir, "part.h264")...)
	}
	save(t, dir, "all.h264", joined)
	render(t, dir, "-i all.h264 -c copy a.avi")
	path := filepath.Join(dir, "a.avi")
	for i, f := range wantFrames(t, path, Options{}, 75) {
		want := bytes.Repeat([]byte{255}, 64)
		if i >= 50 { // 48×64 fits as 36×48
			clear(want[:14])
			clear(want[50:])
		}
		if f.Index != i || f.SourceW != 64 || f.SourceH != 48 || !bytes.Equal(f.Image.Row(24), want) {
			t.Fatalf("frame %d has number %d, is %d×%d, and its middle row is %v", i, f.Index, f.SourceW, f.SourceH, f.Image.Row(24))
		}
	}
	wantSameBySeeking(t, path, Options{Crop: image.Rect(40, 0, 64, 48)}, 2.8)
}

// exif returns the EXIF data that holds an orientation.
func exif(orientation byte) []byte {
	return append([]byte("MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00"), orientation, 0, 0, 0, 0, 0, 0)
}

func jpegWith(t testing.TB, picture image.Image, exif []byte) []byte {
	var file bytes.Buffer
	must(t, jpeg.Encode(&file, picture, &jpeg.Options{Quality: 100}))
	return slices.Concat([]byte{0xff, 0xd8, 0xff, 0xe1, 0, byte(len(exif) + 8)}, []byte("Exif\x00\x00"), exif, file.Bytes()[2:])
}

func pngWith(t testing.TB, picture image.Image, exif []byte) []byte {
	const afterHeader = 33
	var file bytes.Buffer
	must(t, png.Encode(&file, picture))
	chunk := append([]byte("eXIf"), exif...)
	chunk = binary.BigEndian.AppendUint32(chunk, crc32.ChecksumIEEE(chunk))
	return slices.Insert(file.Bytes(), afterHeader, append([]byte{0, 0, 0, byte(len(exif))}, chunk...)...)
}

func TestImagesAreTurnedUpright(t *testing.T) {
	dir := t.TempDir()
	// The stored picture has three blocks across and two down, whose grey is 40 times their number.
	stored := image.NewGray(image.Rect(0, 0, 24, 16))
	for i := range stored.Pix {
		stored.Pix[i] = uint8(40 * (1 + i%24/8 + i/24/8*3))
	}
	for tag, want := range []string{"123456", "123456", "321654", "654321", "456123", "142536", "415263", "635241", "362514", "123456"} {
		across := 3
		if tag >= 5 && tag <= 8 {
			across = 2
		}
		for name, data := range map[string][]byte{"a.jpg": jpegWith(t, stored, exif(byte(tag))), "a.png": pngWith(t, stored, exif(byte(tag)))} {
			path := save(t, dir, name, data)
			f := wantFrames(t, path, Options{MaxSide: 2, Colour: true}, 1)[0]
			second := wantFrames(t, path, Options{Crop: image.Rect(8, 0, 16, 4)}, 1)[0].Image
			var grey, green []byte
			for i, level := range f.Image.Pix {
				grey, green = append(grey, '0'+level/40), append(green, '0'+f.Colour.RGBAAt(i%across, i/across).G/40)
			}
			if string(grey) != want || string(green) != want || f.Image.W != across || f.SourceW != 8*across || second.W != 8 || '0'+second.Pix[0]/40 != want[1] {
				t.Errorf("%s, tag %d: grey %s and colour %s, %d across, with the crop %v", name, tag, grey, green, f.Image.W, second)
			}
		}
	}
	wantFrames(t, save(t, dir, "a.jpg", jpegWith(t, stored, []byte("MM\x00\x2a\xff\xff"))), Options{}, 1)
}

func TestDeepAndTransparentImages(t *testing.T) {
	dir, two := t.TempDir(), image.Rect(0, 0, 2, 1)
	deepGrey, deepColour, alpha := image.NewGray16(two), image.NewNRGBA64(two), image.NewNRGBA(two)
	deepGrey.Set(0, 0, color.Gray16{Y: 200<<8 + 7})
	deepColour.Set(0, 0, color.Gray16{Y: 200<<8 + 7})
	alpha.Pix = []byte{200, 200, 200, 255, 99, 99, 99, 0} // what is hidden must not show
	for _, picture := range []image.Image{deepGrey, deepColour, alpha} {
		if got := wantFrames(t, save(t, dir, "a.png", pngWith(t, picture, nil)), Options{}, 1)[0].Image.Pix; !bytes.Equal(got, []byte{200, 0}) {
			t.Errorf("%T gives %v", picture, got)
		}
	}
}

// FuzzOrientation looks for panics and endless walks.
func FuzzOrientation(f *testing.F) {
	picture := image.NewGray(image.Rect(0, 0, 1, 1))
	f.Add(jpegWith(f, picture, exif(6)), "jpeg")
	f.Add(pngWith(f, picture, exif(3)), "png")
	f.Add(exif(8), "tiff")
	f.Add(append([]byte("RIFF\x26\x00\x00\x00WEBPEXIF\x1a\x00\x00\x00"), exif(2)...), "webp")
	f.Fuzz(func(_ *testing.T, data []byte, format string) { orientationOf(bytes.NewReader(data), format) })
}
