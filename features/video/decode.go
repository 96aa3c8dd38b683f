package video

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"strings"

	"example.com/kinema/features/plane"
)

// decoding is one reading of a file by ffmpeg.
type decoding struct {
	Options
	reading []string // ffmpeg's arguments before the input
	filters string   // that choose frames, each followed by a comma

	// What the file has turned out to need.
	lead        float64 // the first frame's time
	shape       Shape   // of the first frame
	fit         bool    // later frames have another size
	deinterlace bool
}

// chain returns ffmpeg's filters. They describe each frame in its log, through a showinfo filter of the given name.
func (d decoding) chain(showinfo string) string {
	filters, factor, format := d.filters, "1", ",format=gray"
	if d.deinterlace {
		filters += deinterlacer
	}
	if d.fit {
		filters += d.shape.fitter()
	}
	filters += showinfo + "=checksum=0,"
	if !d.Crop.Empty() {
		filters += cropFilter(d.Crop) + ","
	}
	if d.MaxSide > 0 {
		factor = fmt.Sprintf("min(1,%d/min(iw*sar,ih))", d.MaxSide)
	}
	if d.Colour {
		format = ":out_color_matrix=bt601,format=yuv444p" // as in [image.YCbCr]
	}
	filters += fmt.Sprintf("scale=w='max(1,round(iw*sar*%[1]s))':h='max(1,round(ih*%[1]s))':flags=area:out_range=full", factor)
	return filters + format
}

// sink has ffmpeg write every frame to one of its file descriptors.
func sink(descriptor int) []string {
	return []string{"-fps_mode", "passthrough", "-threads", "1", "-f", "yuv4mpegpipe", fmt.Sprint("pipe:", descriptor)}
}

// place gives a picture its number, and what the log says of it.
func (s stamp) place(f Frame, index int) Frame {
	f.Index, f.Time, f.SourceW, f.SourceH = index, s.time, s.W, s.H
	return f
}

// runOnce starts ffmpeg, unless a batch has the frames, and hands each frame to emit, until emit wants no more or fails.
func (d decoding) runOnce(ctx context.Context, in *input, emit func(Frame, stamp) (more bool, err error)) error {
	if clip := d.Batch.take(ctx, in.location, d); clip != nil {
		for index := 0; index < len(clip) && ctx.Err() == nil; index++ {
			if more, err := emit(clip[index].place(clip[index].Frame, index), clip[index].stamp); !more {
				return err
			}
		}
		return ctx.Err()
	}
	log := newDecodeLog()
	if log.times.last = d.lead; d.Index != nil {
		log.times = timeline{anchored: true, origin: d.Index.Origin}
	}
	cmd := in.command(ctx, d.reading, append([]string{"-vf", d.chain(log.filterName)}, sink(1)...)...)
	stdout, outErr := cmd.StdoutPipe()
	stderr, logErr := cmd.StderrPipe()
	if err := errors.Join(outErr, logErr); err != nil {
		return cannotStart(err)
	}
	if err := start(cmd); err != nil {
		return err
	}
	go log.read(stderr)
	reap := func() {
		<-log.done
		_ = cmd.Wait() // ProcessState has the outcome
	}
	defer func() {
		if cmd.ProcessState == nil {
			_ = cmd.Process.Kill() // fails only if it has ended already
			_ = stderr.Close()     // a wrapper script's child could hold it open
			reap()
		}
	}()

	pictures := y4mReader{in: bufio.NewReader(stdout), colour: d.Colour}
	for index := 0; ctx.Err() == nil; index++ {
		frame, err := pictures.next()
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			reap()
			if log.interrupted || signalled(cmd.ProcessState) {
				return interruption(ctx)
			}
			return log.verdict(index, cmd.ProcessState.Success())
		}
		if err != nil {
			return err
		}
		s, err := log.nextFrame(ctx)
		if err != nil {
			return err
		}
		if err := in.outage(); err != nil { // the frame may be made from half a packet
			return err
		}
		if more, err := emit(s.place(frame, index), s); !more {
			return err
		}
	}
	return ctx.Err()
}

// y4mReader reads YUV4MPEG: a line with the size, then a line and the pixels for each frame.
type y4mReader struct {
	in     *bufio.Reader
	colour bool // 4:4:4, not grey
	w, h   int
}

func (r *y4mReader) next() (Frame, error) {
	line, err := r.in.ReadString('\n')
	if err != nil {
		return Frame{}, err
	}
	if r.w == 0 {
		if _, err := fmt.Sscanf(line, "YUV4MPEG2 W%d H%d", &r.w, &r.h); err != nil || r.w < 1 || r.h < 1 {
			return Frame{}, errUnexpectedOutput
		}
		if r.w > maxPixels/r.h {
			return Frame{}, errTooLarge
		}
		return r.next()
	}
	if !strings.HasPrefix(line, "FRAME") {
		return Frame{}, errUnexpectedOutput
	}
	frame := Frame{Image: plane.New[uint8](r.w, r.h)}
	if _, err := io.ReadFull(r.in, frame.Image.Pix); err != nil || !r.colour {
		return frame, err
	}
	chroma := make([]byte, 2*r.w*r.h)
	_, err = io.ReadFull(r.in, chroma)
	frame.Colour = inColour(&image.YCbCr{
		Y: frame.Image.Pix, Cb: chroma[:r.w*r.h], Cr: chroma[r.w*r.h:], YStride: r.w, CStride: r.w, Rect: image.Rect(0, 0, r.w, r.h),
	})
	return frame, err
}
