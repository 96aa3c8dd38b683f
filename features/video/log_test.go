package video

import (
	"bufio"
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"
)

const logStart = "[info] Input #0, avi\n[info] Stream mapping:\n[showinfo@x @ 0x1] [info] config in time_base: 1/25\n"

// frameLines is the log of the frames with timestamps from first up to end.
func frameLines(first, end int) string {
	var lines strings.Builder
	for i := first; i < end; i++ {
		fmt.Fprintf(&lines, "[showinfo@x @ 0x1] [info] n:%4d pts:%7d pts_time:0 sar:1/1 s:4x3 i:P\n", i, i)
	}
	return lines.String()
}

func readLog(text string) *decodeLog {
	log := newDecodeLog()
	log.filterName = "showinfo@x"
	log.read(strings.NewReader(text))
	return log
}

func TestVerdicts(t *testing.T) {
	const failure = "[error] Error while decoding stream #0:0\n"
	for _, c := range []struct{ name, log, want string }{
		{"harmless errors", frameLines(0, 9) + "[mjpeg @ 0x1] [error] unable to decode APP fields\n" + frameLines(9, 10), "<nil>"},
		{"starts between key frames", failure + frameLines(5, 10), "<nil>"},
		{"one frame lost", frameLines(0, 9) + failure + frameLines(10, 60), "<nil>"},
		{"a pause", frameLines(0, 9) + frameLines(50, 90), "<nil>"},
		{"a hole", frameLines(0, 11) + failure + frameLines(50, 90), "0.4 s to 2.0 s cannot be decoded"},
		{"stops", frameLines(0, 24) + failure + frameLines(24, 26), "fails near 1.0 s"},
		{"message inside another line", frameLines(0, 9) + "[showinfo@x @ 0x1] [info] color_range:tvFile ended prematurely\n", "cut off"},
	} {
		log := readLog(logStart + c.log)
		if got := fmt.Sprint(log.verdict(log.frames, true)); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.name, got, c.want)
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add(logStart + frameLines(0, 3) + frameLines(1, 2) + "n: 4 pts: NOPTS  s:4x3 \n")
	f.Add(logStart + frameLines(0, 1) + frameLines(math.MaxInt-2, math.MaxInt))
	f.Fuzz(func(t *testing.T, text string) {
		last := -1.0
		for s := range readLog(text).stamps {
			if !(s.time > last) || math.IsInf(s.time, 0) {
				t.Fatalf("time %v follows %v", s.time, last)
			}
			last = s.time
		}
	})
}

func FuzzY4M(f *testing.F) {
	f.Add("YUV4MPEG2 W2 H1 F25:1 Cmono\nFRAME\nabFRAME\nc")
	f.Fuzz(func(t *testing.T, text string) {
		pictures := y4mReader{in: bufio.NewReader(strings.NewReader(text))}
		if picture, err := pictures.next(); err == nil && !strings.Contains(text, string(picture.Image.Pix)) {
			t.Fatalf("the pixels %q are not in the input", picture.Image.Pix)
		}
	})
}

// FuzzContainer looks for panics and endless walks.
func FuzzContainer(f *testing.F) {
	f.Add([]byte("RIFF\x1c\x00\x00\x00AVI LIST\x10\x00\x00\x00movi00dc\x04\x00\x00\x00data"))
	f.Add([]byte("\x00\x00\x00\x08ftyp\x00\x00\x00\x01mdat\x00\x00\x00\x00\x00\x00\x00\x10\x00\x00\x00\x00moov"))
	f.Add([]byte("\x1a\x45\xdf\xa3\x80\x18\x53\x80\x67\x40\x02ab"))
	f.Fuzz(func(_ *testing.T, data []byte) {
		_ = container{bytes.NewReader(data), int64(len(data))}.check()
	})
}
