package video

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	// logLead bounds how many frames ffmpeg's log runs ahead of the pictures that we
	// have read. The most is a pipe full of one-pixel frames, about 10,000.
	logLead = 1 << 14
	// logPatience is how long to wait for a log line that was written before a
	// picture we already have. Only an ffmpeg that logs differently takes so long.
	logPatience = time.Minute
	// decoderLag bounds the good frames that can follow a complaint about later
	// data: a decoder holds up to 16 to reorder them, and ffmpeg queues a few more.
	decoderLag = 24
	// maxHole is the longest stretch, in seconds, that damage may take out of a clip.
	maxHole = 0.5
)

var (
	errUnexpectedOutput = &toolError{"gave output that Kinema does not understand"}
	errNotVideo         = errors.New("not a video, or in a format that Kinema does not read")

	timeBaseLine  = regexp.MustCompile(`config in time_base: (\d+)/(\d+)`)
	frameLine     = regexp.MustCompile(`n: *\d+ pts: *(-?\d+|NOPTS) .*? s:(\d+)x(\d+) `)
	complaintLine = regexp.MustCompile(`^(\[[^\]]* @ [^\]]*\] )*\[(error|fatal|warning)\] (.*)`)
)

// refusals explains why ffmpeg gave no frame at all, by words in its complaints.
var refusals = []struct {
	words string
	cause error
}{
	{"Unrecognized option", &toolError{"is too old: Kinema needs version 5.1 or later"}},
	{"matches no streams", errors.New("the file has no video stream")},
	{"exceeds specified max pixel count", errTooLarge},
	{"not on whitelist", errNotVideo},
	{"ecoder (codec", errNoDecoder},
	{"no decoder found", errNoDecoder},
}

var errNoDecoder = errors.New("this ffmpeg has no decoder for the video's codec")

// stamp is what the log says about one frame.
type stamp struct {
	time float64
	w, h int32
}

// decodeLog follows ffmpeg's log for each frame's time and size, and for damage.
//
// The log begins with the file's name and metadata, which could imitate any line.
// So frames count only after the first line from our filter, whose name is random.
// Later lines are not matched by name, because threads can displace a line's prefix.
type decodeLog struct {
	filterName string
	stamps     chan stamp
	done       chan struct{} // closed at the log's end, after which the fields below may be read

	timeBase     float64 // seconds in one unit of a timestamp; 0 until our filter has spoken
	times        timeline
	frames       int
	opened       bool  // ffmpeg recognised the file
	describing   bool  // ffmpeg is listing the file's name and metadata
	refusal      error // the first match in refusals
	damage       error // damage that lost frames
	complainedAt int   // the number of frames before the last complaint
}

func newDecodeLog() *decodeLog {
	return &decodeLog{
		filterName: "showinfo@" + rand.Text(),
		stamps:     make(chan stamp, logLead),
		done:       make(chan struct{}),
	}
}

// read follows the log to its end. It never blocks on anything else, so neither does ffmpeg.
func (l *decodeLog) read(log io.Reader) {
	defer close(l.done)
	defer close(l.stamps)
	lines := bufio.NewReader(log)
	for {
		// An overlong line arrives in pieces. The lines that matter are short.
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		l.parse(string(line))
	}
}

func (l *decodeLog) parse(line string) {
	if l.timeBase > 0 && strings.Contains(line, " pts:") {
		if m := frameLine.FindStringSubmatch(line); m != nil {
			l.addFrame(number(m[1])*l.timeBase, number(m[2]), number(m[3]))
			return
		}
	}
	switch {
	case strings.Contains(line, l.filterName):
		if m := timeBaseLine.FindStringSubmatch(line); m != nil {
			l.timeBase, l.describing = number(m[1])/number(m[2]), false
		}
	case strings.HasPrefix(line, "[info] Input #0"):
		l.opened, l.describing = true, true
	default:
		if m := complaintLine.FindStringSubmatch(line); m != nil {
			l.addComplaint(m[1], m[2], m[3])
		}
	}
}

// number returns NaN for text that is not a number.
func number(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

func (l *decodeLog) addFrame(timestamp, w, h float64) {
	before := l.times
	t := l.times.next(timestamp)
	if l.damage == nil && l.complainedLately() && t-before.last > maxHole+before.step {
		l.damage = fmt.Errorf("the video is damaged: %.1f s to %.1f s cannot be decoded", before.last, t)
	}
	l.frames++
	select {
	case l.stamps <- stamp{t, int32(w), int32(h)}:
	default:
		l.damage = errUnexpectedOutput
	}
}

func (l *decodeLog) addComplaint(source, level, text string) {
	if level == "warning" && !strings.Contains(text, "corrupt") {
		return
	}
	l.complainedAt = l.frames
	for _, r := range refusals {
		if l.refusal == nil && strings.Contains(text, r.words) {
			l.refusal = r.cause
		}
	}
	// The Matroska reader complains only when it skips data, and may do so
	// while it looks ahead, long before the frames reach that place.
	if strings.Contains(source, "matroska") && !l.describing && l.damage == nil {
		l.damage = errors.New("the video is damaged or cut off: part of it cannot be read")
	}
}

// complainedLately ignores complaints before the first frame: they are usual in a
// clip that was trimmed without re-encoding, and may concern its sound.
func (l *decodeLog) complainedLately() bool {
	return l.complainedAt > 0 && l.frames-l.complainedAt <= decoderLag
}

// nextFrame returns the time and source size of the next picture.
func (l *decodeLog) nextFrame(ctx context.Context) (Frame, error) {
	select {
	case s, ok := <-l.stamps:
		if ok {
			return Frame{Time: s.time, SourceW: int(s.w), SourceH: int(s.h)}, nil
		}
	case <-ctx.Done():
		return Frame{}, ctx.Err()
	case <-time.After(logPatience):
	}
	return Frame{}, errUnexpectedOutput
}

// verdict says what was wrong with a clip, if anything, once ffmpeg has ended by itself.
func (l *decodeLog) verdict(pictures int, success bool) error {
	switch {
	case pictures == 0 && l.refusal != nil:
		return l.refusal
	case pictures == 0 && !l.opened:
		return errNotVideo
	case pictures == 0:
		return errors.New("no frame of the video can be decoded")
	case !success || l.complainedLately():
		return fmt.Errorf("the video is damaged or cut off: decoding fails near %.1f s", l.times.last)
	case l.damage == nil && pictures != l.frames:
		return errUnexpectedOutput
	}
	return l.damage
}
