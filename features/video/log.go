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
	"slices"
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
	// decoderLag bounds the good frames that can follow a failure in later
	// data: a decoder holds up to 16 to reorder them, and ffmpeg queues a few more.
	decoderLag = 24
	// maxHole is the longest stretch, in seconds, that damage may take out of a clip:
	// a few lost frames leave an action recognisable.
	maxHole = 0.25
)

var (
	errUnexpectedOutput = &toolError{"gave output that Kinema does not understand"}
	errNotVideo         = errors.New("not a video, or in a format that Kinema does not read")

	errNoDecoder = errors.New("this ffmpeg has no decoder for the video's codec")

	durationLine = regexp.MustCompile(`Duration: (\d+):(\d+):(\d+\.\d+)`)
	startLine    = regexp.MustCompile(`start: (-?\d+\.\d+)`)
	timeBaseLine = regexp.MustCompile(`config in time_base: (\d+)/(\d+)`)
	frameLine    = regexp.MustCompile(`n: *\d+ pts: *(-?\d+|NOPTS) .*?(?:sar:(\d+)/(\d+))? s:(\d+)x(\d+) (i:[TB])?`)
)

// Messages are known by their words, because their level says little: healthy
// webcam files draw an error with every frame. And from version 7, one thread's
// message can land inside another's line, without its prefix.
var (
	// failures say that a packet could not be read or decoded in full.
	failures = []string{
		"Packet corrupt", "corrupt input packet", "corrupt decoded frame", "partial file", "[error] file:",
		"Error while decoding", "Error submitting packet", "Decoding error", "Error during demuxing",
	}
	// skips say that the Matroska reader left data out. It may do so while it looks
	// ahead, long before the frames reach that place.
	skips = []string{"as first byte of an EBML number", "exceeds containing master element", "File ended prematurely"}

	// refusals explain why ffmpeg gave no frame at all.
	refusals = []struct {
		words []string
		cause error
	}{
		{[]string{"Unrecognized option"}, &toolError{"is too old: Kinema needs version 5.1 or later"}},
		{[]string{"matches no streams"}, errors.New("the file has no video stream")},
		{[]string{"exceeds specified max pixel count"}, errTooLarge},
		{[]string{"Decoder (codec", "no decoder found"}, errNoDecoder},
	}
)

func errFailsNear(time float64) error {
	return fmt.Errorf("the video is damaged or cut off: decoding fails near %.1f s", time)
}

func containsAny(line string, phrases ...string) bool {
	return slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(line, phrase) })
}

// stamp is what the log says about one frame.
type stamp struct {
	*header
	Shape
	time       float64
	own        float64 // the file's timestamp, in seconds
	interlaced bool
	damage     error // that has lost frames before this one
}

// header is what the log says about the file before any frame. Times are in seconds.
type header struct {
	duration float64 // 0 if it is not stated
	start    float64 // the first timestamp of any stream; NaN if there is none
	sound    bool
	stream   bool // it is an MPEG or Ogg stream, whose clock may jump
}

// decodeLog follows ffmpeg's log for each frame's time and size, and for damage.
//
// Near its start the log lists the file's name and metadata, which could imitate any
// line. So frames count only after the first line from our filter, whose name is random.
type decodeLog struct {
	filterName string
	stamps     chan stamp
	done       chan struct{} // closed at the log's end, after which the fields below may be read

	timeBase float64 // seconds in one unit of a timestamp; 0 until our filter has spoken
	offered  float64 // the last that any line has stated
	times    timeline
	frames   int
	file     header // no longer changes once our filter has spoken

	findings
	opened    bool     // ffmpeg recognised the file
	atOpening findings // what was known before the file's own text appeared
}

// findings is what has gone wrong so far.
type findings struct {
	complained  bool  // there was an error of some kind
	interrupted bool  // ffmpeg caught a signal
	disordered  bool  // ffmpeg had to correct a timestamp
	refusal     error // the first match in refusals
	damage      error // damage that lost frames
	failedAt    int   // the number of frames before the last of the failures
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
	// This line lacks our filter's name if the warning before it, of an odd angle, has no end. The next one has it.
	if strings.Contains(line, "config in") {
		if m := timeBaseLine.FindStringSubmatch(line); m != nil {
			l.offered = number(m[1]) / number(m[2])
		}
	}
	switch {
	case l.timeBase > 0 && strings.Contains(line, " pts:"):
		if m := frameLine.FindStringSubmatch(line); m != nil {
			shape := Shape{int(number(m[4])), int(number(m[5])), number(m[2]) / number(m[3])}
			l.addFrame(stamp{header: &l.file, Shape: shape, own: number(m[1]) * l.timeBase, interlaced: m[6] != ""})
		}
	case strings.Contains(line, l.filterName) && strings.Contains(line, " time_base: "):
		l.timeBase = l.offered
	case !l.opened && strings.HasPrefix(line, "[info] Input #0"):
		l.opened, l.atOpening = true, l.findings
		l.file.stream = strings.HasPrefix(line, "[info] Input #0, mpeg") || strings.HasPrefix(line, "[info] Input #0, ogg")
	case l.timeBase == 0 && strings.HasPrefix(line, "[info]   Duration: "): // the last such line follows the file's name
		l.file = header{start: math.NaN(), stream: l.file.stream}
		if m := durationLine.FindStringSubmatch(line); m != nil {
			l.file.duration = (number(m[1])*60+number(m[2]))*60 + number(m[3])
		}
		if m := startLine.FindStringSubmatch(line); m != nil {
			l.file.start = number(m[1])
		}
	case l.timeBase == 0 && strings.HasPrefix(line, "[info]   Stream #") && strings.Contains(line, ": Audio: "):
		l.file.sound = true
	case l.timeBase == 0 && line == "[info] Stream mapping:":
		// The last such line ends the file's own text. A decoder may have refused the picture's size meanwhile.
		tooLarge := errors.Is(l.refusal, errTooLarge)
		if l.findings = l.atOpening; tooLarge {
			l.refusal = errTooLarge
		}
	}
	l.noteTrouble(line)
}

// number returns NaN for text that is not a number.
func number(text string) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

func (l *decodeLog) addFrame(s stamp) {
	if !(s.Aspect > 0) || math.IsInf(s.Aspect, 0) { // the file does not say
		s.Aspect = 1
	}
	before := l.times
	t := l.times.next(s.own)
	if l.damage == nil && l.failedLately() && t-before.last > maxHole+before.step {
		l.damage = fmt.Errorf("the video is damaged: %.1f s to %.1f s cannot be decoded", before.last, t)
	}
	l.frames++
	s.time, s.damage = t, l.damage
	select {
	case l.stamps <- s:
	default:
		l.damage = errUnexpectedOutput
	}
}

func (l *decodeLog) noteTrouble(line string) {
	switch {
	case containsAny(line, failures...):
		l.failedAt = l.frames
	case containsAny(line, skips...):
		l.damage = errors.New("the video is damaged or cut off: part of it cannot be read")
	case containsAny(line, "Non-monoton", "Invalid DTS"):
		l.disordered = true
	case strings.HasPrefix(line, "[info] Exiting normally, received signal"):
		l.interrupted = true
	}
	if !containsAny(line, "[error] ", "[fatal] ") {
		return
	}
	l.complained = true
	for _, r := range refusals {
		if l.refusal == nil && containsAny(line, r.words...) {
			l.refusal = r.cause
		}
	}
}

// failedLately ignores failures before the first frame: they are usual in a
// clip that was trimmed without re-encoding, and may concern its sound.
func (l *decodeLog) failedLately() bool {
	return l.failedAt > 0 && l.frames-l.failedAt <= decoderLag
}

// nextFrame returns the time and source size of the next picture.
func (l *decodeLog) nextFrame(ctx context.Context) (stamp, error) {
	select {
	case s, ok := <-l.stamps:
		if ok {
			return s, nil
		}
	case <-ctx.Done():
		return stamp{}, ctx.Err()
	case <-time.After(logPatience):
	}
	return stamp{}, errUnexpectedOutput
}

// verdict says what was wrong with a clip, if anything, once ffmpeg has ended by itself.
func (l *decodeLog) verdict(pictures int, success bool) error {
	switch {
	case pictures == 0 && l.refusal != nil:
		return l.refusal
	case pictures == 0 && !l.opened && !l.complained:
		return &toolError{`does not run: try "ffmpeg -version" to see why`}
	case pictures == 0 && !l.opened:
		return errNotVideo
	case pictures == 0:
		return errors.New("no frame of the video can be decoded")
	case !success || l.failedLately():
		return errFailsNear(l.times.last)
	case l.damage == nil && pictures != l.frames:
		return errUnexpectedOutput
	}
	return l.damage
}
