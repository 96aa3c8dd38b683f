package video

import (
	"bufio"
	"context"
	"errors"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/store"
)

const (
	// checkedFrames is how many of a file's first frames are decoded, to see that they are its packets.
	checkedFrames = 50
	// sparsestKeys is the longest time between key frames, in seconds, at which seeking still saves work.
	sparsestKeys = 60
	// mpegJump is the step forward, in seconds, that players close up in an MPEG stream.
	mpegJump = 10

	// The flags of a packet.
	keyFlag, discardFlag = 1, 4
	// noStamp is what ffmpeg prints for a missing timestamp.
	noStamp = math.MinInt64
)

var (
	packetBaseLine = regexp.MustCompile(`^#tb 0: (\d+)/(\d+)`)
	packetLine     = regexp.MustCompile(`^0, *(-?\d+), *(-?\d+), *-?\d+, *\d+, 0x\w+(?:, F=0x(\w+))?`)
)

// Index lists a clip's frames, so that reading can start anywhere and still number them. It is empty
// for a file that can be read only from its start, because its timestamps or key frames are not fit for seeking.
type Index struct {
	// Times holds each frame's Time.
	Times []float64
	// Origin is the file's own timestamp for time 0, in seconds.
	Origin float64
	// Shape is that of a video file's first frame.
	Shape Shape
}

// Before returns the number of frames before a time, which is the number of the first frame that is not.
func (x *Index) Before(time float64) int {
	n, _ := slices.BinarySearch(x.Times, time-timeSlack)
	return n
}

// Scan makes a clip's index. It reads through a video file, but decodes only its first frames. Callers
// within a few minutes of each other share the index, and must not change it. Errors are as for [Frames].
func Scan(ctx context.Context, location string) (*Index, error) {
	index, err := scan(ctx, location)
	if err != nil {
		return nil, blame(ctx, location, err)
	}
	return index, nil
}

func scan(ctx context.Context, location string) (*Index, error) {
	info, images, err := inspect(ctx, location)
	if err != nil {
		return nil, err
	}
	if images != nil {
		return reelOf(ctx, images, info.Folder).index(), nil
	}
	index := new(Index)
	if isSeq(location) {
		err := withSeq(ctx, location, func(r reel) error {
			index = r.index()
			return nil
		})
		return index, err
	}
	return store.Remember(location, store.KeyOf("index", info.Size, info.Modified.UnixNano(), info.Version), func() (*Index, error) {
		return index, withInput(ctx, location, func(in *input) error { return index.fill(ctx, in) })
	})
}

func (x *Index) fill(ctx context.Context, in *input) error {
	if err := in.checkWhole(); err != nil {
		return err
	}
	stamps, err := in.opening(ctx, checkedFrames)
	if err != nil {
		return err
	}
	var first []float64
	for _, s := range stamps {
		first = append(first, s.own)
	}
	packets, err := listPackets(ctx, in)
	*x = packets.index(first)
	lead := stamps[0].leadFrom(stamps[0].start)
	for i := range x.Times {
		x.Times[i] += lead
	}
	x.Origin, x.Shape = x.Origin-lead, stamps[0].Shape
	return err
}

// packets is what a file's container says about its pictures. Times are in seconds, in the order of decoding.
type packets struct {
	shown, decoded []float64
	keys           []float64
	longestStep    float64 // between two frames, if the file is to be trusted
	troubled       bool
}

func listPackets(ctx context.Context, in *input) (packets, error) {
	cmd := in.command(ctx, []string{"-copyts"}, "-c", "copy", "-copyinkf", "-copytb", "1", "-f", "framecrc", "pipe:1")
	stdout, outErr := cmd.StdoutPipe()
	stderr, logErr := cmd.StderrPipe()
	if err := errors.Join(outErr, logErr); err != nil {
		return packets{}, cannotStart(err)
	}
	if err := start(cmd); err != nil {
		return packets{}, err
	}
	log := newDecodeLog()
	go log.read(stderr)
	p := readPackets(stdout)
	<-log.done
	_ = cmd.Wait() // ProcessState has the outcome
	if log.interrupted || signalled(cmd.ProcessState) {
		return packets{}, interruption(ctx)
	}
	if p.longestStep = maxPause; log.file.stream {
		p.longestStep = mpegJump
	}
	p.troubled = !cmd.ProcessState.Success() || log.damage != nil || log.disordered
	return p, nil //nolint:nilerr // decoding reports the damage
}

// readPackets reads ffmpeg's framecrc format to its end.
func readPackets(text io.Reader) (p packets) {
	timeBase := math.NaN()
	for lines := bufio.NewScanner(text); lines.Scan(); {
		if m := packetLine.FindStringSubmatch(lines.Text()); m != nil {
			flags, err := strconv.ParseUint(m[3], 16, 32)
			if err != nil {
				flags = keyFlag // which goes without saying
			}
			decoded, shown := number(m[1])*timeBase, number(m[2])*timeBase
			if number(m[2]) == noStamp {
				shown = math.NaN()
			}
			if flags&keyFlag != 0 {
				p.keys = append(p.keys, decoded)
			}
			if flags&discardFlag == 0 {
				p.shown, p.decoded = append(p.shown, shown), append(p.decoded, decoded)
			}
		} else if m := packetBaseLine.FindStringSubmatch(lines.Text()); m != nil {
			timeBase = number(m[1]) / number(m[2])
		}
	}
	_, _ = io.Copy(io.Discard, text)
	return p
}

// index returns the frames that the packets hold, given the timestamps of the first that were decoded. It is
// empty unless those agree, as they do not where a frame takes two packets or the decoder makes up the times.
func (p packets) index(first []float64) Index {
	stamps := p.shown
	if slices.ContainsFunc(stamps, math.IsNaN) {
		stamps = p.decoded // as the decoder then does
	}
	if p.troubled || len(first) == 0 || len(stamps) == 0 || !rises(append(p.keys, p.decoded[len(stamps)-1]+nudge), sparsestKeys) {
		return Index{}
	}
	x := Index{Origin: first[0]}
	for _, own := range slices.Sorted(slices.Values(stamps)) {
		if own > x.Origin-timeSlack { // earlier packets give no picture
			x.Times = append(x.Times, own-x.Origin)
		}
	}
	same := func(time, own float64) bool { return math.Abs(own-x.Origin-time) < timeSlack }
	if len(x.Times) < len(first) || len(p.keys) == 0 || !slices.EqualFunc(x.Times[:len(first)], first, same) || !rises(x.Times, p.longestStep) {
		return Index{}
	}
	return x
}

// rises reports whether each time follows the one before, by at most the given step.
func rises(times []float64, step float64) bool {
	for i := 1; i < len(times); i++ {
		if gap := times[i] - times[i-1]; !(gap > timeSlack && gap <= step) {
			return false
		}
	}
	return true
}

// inspect returns the images that make up a clip, or none for a video file.
func inspect(ctx context.Context, location string) (info files.Info, images []string, err error) {
	switch info, err = files.Stat(ctx, location); {
	case err != nil:
	case info.Folder:
		if images, err = frameFiles(ctx, location); err == nil && images == nil {
			err = errors.New("the folder holds no images")
		}
	case info.Stream:
		err = errors.New("not a regular file")
	case info.Size == 0:
		err = errEmpty
	case IsImage(location):
		images = []string{location}
	}
	return info, images, err
}
