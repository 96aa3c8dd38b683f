package video

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"example.com/kinema/internal/files"
)

const (
	// batchFiles is the most files that share an ffmpeg. Its start is then a fifth of their decoding.
	batchFiles = 12
	// A file joins a batch if it has at most smallFile bytes. A batch fails at a picture of over batchPixels,
	// which is a little more than 480×320, and when its frames take over batchBytes.
	smallFile, batchPixels, batchBytes = 512 << 10, 160_000, 64 << 20
	// frameBytes is about what a frame takes beside its pixels.
	frameBytes = 1 << 10
	// patience is by how many the batches that failed may outnumber the others before no more are tried.
	patience = 3
)

// A Batch is some small files that one ffmpeg decodes together, since starting it costs several times what decoding a short
// clip does. It changes no frame and no error: if anything is unusual about one of the files, each is read on its own.
type Batch struct {
	paths []string
	// failures is shared by all the batches of a list.
	failures *atomic.Int32

	mu sync.Mutex
	// filters are those of the first reading, and clips has what it decoded that has not been asked for yet.
	filters string
	clips   map[string][]stamped
}

type stamped struct {
	Frame
	stamp
}

// Batches returns an [Options.Batch] for each of some files that are about to be read: once each, with the same options, and
// in this order on every core.
func Batches(paths []string) []*Batch {
	cores := runtime.GOMAXPROCS(0)
	batches, failures := make([]*Batch, len(paths)), new(atomic.Int32)
	for i, path := range paths {
		// Neighbours are in different batches, so that no core waits for another's ffmpeg.
		if i%(batchFiles*cores) < cores {
			batches[i] = &Batch{failures: failures}
		} else {
			batches[i] = batches[i-cores]
		}
		batches[i].paths = append(batches[i].paths, path)
	}
	return batches
}

// take returns a file's frames, or nil if it has to be read on its own. The first call decodes the batch.
func (b *Batch) take(ctx context.Context, path string, d decoding) []stamped {
	if b == nil || d.reading != nil || d.lead != 0 || d.Index != nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.filters == "" {
		b.filters = d.chain("")
		if paths := slices.DeleteFunc(b.paths, isLarge); len(paths) > 1 && b.failures.Load() < patience {
			var err error
			if b.clips, err = d.together(ctx, paths); err != nil {
				b.failures.Add(1)
			} else if b.failures.Load() >= 0 {
				b.failures.Add(-1)
			}
		}
	}
	if b.filters != d.chain("") {
		return nil
	}
	defer delete(b.clips, path)
	return b.clips[path]
}

// isLarge is true of all but a small, local video file.
func isLarge(path string) bool {
	if files.Remote(path) || IsImage(path) || isSeq(path) {
		return true
	}
	info, err := os.Stat(path)
	return err != nil || !info.Mode().IsRegular() || info.Size() == 0 || info.Size() > smallFile
}

var errUnusual = errors.New("a file must be read on its own")

// together decodes files with one ffmpeg, which writes each to a pipe of its own. Their
// filters are one graph, so that a single thread logs their frames and no two lines are mixed.
func (d decoding) together(ctx context.Context, paths []string) (map[string][]stamped, error) {
	const firstPipe = 3 // after the standard ones
	group, ctx := errgroup.WithContext(ctx)
	var inputs, chains, outputs []string
	var pipes []*os.File
	logs, pictures := make([]*decodeLog, len(paths)), make([][]Frame, len(paths))
	var held atomic.Int64
	var err error
	for i, path := range paths {
		var from, to *os.File
		if from, to, err = os.Pipe(); err != nil {
			break
		}
		logs[i], pipes = newDecodeLog(), append(pipes, to)
		inputs = append(inputs, source("file", fileURL(path), batchPixels)...)
		chains = append(chains, fmt.Sprintf("[%d:%s]%s[out%[1]d]", i, firstVideo, d.chain(logs[i].filterName)))
		outputs = slices.Concat(outputs, []string{"-map", fmt.Sprintf("[out%d]", i)}, bare, sink(firstPipe+i))
		group.Go(func() (err error) {
			defer from.Close() //nolint:errcheck // only read
			pictures[i], err = d.collect(from, &held)
			return err
		})
	}
	var log bytes.Buffer
	cmd := command(ctx, slices.Concat(fullLog, inputs, []string{"-filter_complex_threads", "1", "-filter_complex", strings.Join(chains, ";")}, outputs)...)
	if cmd.Stderr, cmd.ExtraFiles = &log, pipes; err == nil { // Windows has no extra files, and refuses at once
		err = cmd.Run()
	}
	for _, pipe := range pipes {
		_ = pipe.Close() // this ends its reader
	}
	if err := errors.Join(err, group.Wait()); err != nil {
		return nil, err
	}
	if !dealOut(log.String(), logs) {
		return nil, errUnusual
	}
	clips := map[string][]stamped{}
	for i, l := range logs {
		if l.findings != (findings{}) || l.verdict(len(pictures[i]), true) != nil {
			return nil, errUnusual
		}
		clip := make([]stamped, len(pictures[i]))
		for j, picture := range pictures[i] {
			clip[j] = stamped{picture, <-l.stamps}
		}
		clips[paths[i]] = clip
	}
	return clips, nil
}

// collect reads one file's pictures, and adds their size to what its batch holds.
func (d decoding) collect(from io.Reader, held *atomic.Int64) (pictures []Frame, _ error) {
	reader := y4mReader{in: bufio.NewReader(from), colour: d.Colour}
	for {
		picture, err := reader.next()
		if errors.Is(err, io.EOF) {
			return pictures, nil
		}
		size := len(picture.Image.Pix) + frameBytes
		if picture.Colour != nil {
			size += len(picture.Colour.Pix)
		}
		if err != nil || held.Add(int64(size)) > batchBytes {
			return nil, errUnusual
		}
		pictures = append(pictures, picture)
	}
}

var inputLine = regexp.MustCompile(`^\[info\] Input #(\d+)`)

// dealOut gives each file's log the lines that it would have had alone, and every line of trouble. It is false if a file's
// name or metadata imitates the start of another's text, or if a change of picture made ffmpeg build its filters again.
func dealOut(text string, logs []*decodeLog) bool {
	described, mapped, built := -1, false, 0
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		owner := slices.IndexFunc(logs, func(l *decodeLog) bool { return strings.Contains(line, l.filterName) })
		switch m := inputLine.FindStringSubmatch(line); {
		case m != nil:
			if described++; mapped || described == len(logs) || m[1] != strconv.Itoa(described) {
				return false
			}
			logs[described].parse("[info] Input #0" + line[len(m[0]):])
		case line == "[info] Stream mapping:":
			if mapped {
				return false
			}
			mapped = true
		case owner >= 0:
			if logs[owner].parse(line); timeBaseLine.MatchString(line) {
				built++
			}
		case !mapped && described >= 0:
			logs[described].parse(line)
		default:
			logs[0].noteTrouble(line)
		}
	}
	return described == len(logs)-1 && built == len(logs)
}
