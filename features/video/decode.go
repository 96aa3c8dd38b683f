package video

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"strconv"
	"strings"

	"example.com/kinema/features/plane"
)

// containers lists the formats that ffmpeg may open. Playlists, concat lists and
// image patterns, which would open other files, are not among them.
const containers = "asf,avi,dv,flv,gif,h264,hevc,jpeg_pipe,m4v,matroska,mjpeg,mov,mpeg,mpegts,mpegvideo,mxf,ogg,yuv4mpegpipe"

// decodeArgs has ffmpeg write every frame to its standard output, and describe it
// in its log through a showinfo filter of the given name.
func decodeArgs(path string, o Options, showinfo string) []string {
	factor := "1"
	if o.MaxSide > 0 {
		factor = fmt.Sprintf("min(1,%d/min(iw*sar,ih))", o.MaxSide)
	}
	scale := fmt.Sprintf("scale=w='max(1,round(iw*sar*%[1]s))':h='max(1,round(ih*%[1]s))':flags=area:out_range=full", factor)
	if !o.Crop.Empty() {
		scale = cropFilter(o.Crop) + "," + scale
	}
	format := ",format=gray"
	if o.Colour {
		format = ":out_color_matrix=bt601,format=yuv444p" // as in [image.YCbCr]
	}
	return []string{
		"-loglevel", "repeat+level+info",
		"-protocol_whitelist", "file", "-format_whitelist", containers,
		"-max_pixels", strconv.Itoa(maxPixels), "-threads", "1",
		"-i", fileURL(path),
		"-map", "0:V:0", // a capital V leaves out cover art
		"-map_metadata", "-1", "-map_chapters", "-1",
		"-fps_mode", "passthrough",
		"-vf", showinfo + "=checksum=0," + scale + format,
		"-threads", "1", "-f", "yuv4mpegpipe", "pipe:1",
	}
}

// decode runs ffmpeg on a file and hands each frame to emit, until emit returns false.
func decode(ctx context.Context, path string, o Options, emit func(Frame) bool) error {
	log := newDecodeLog()
	cmd := command(ctx, decodeArgs(path, o, log.filterName)...)
	stdout, outErr := cmd.StdoutPipe()
	stderr, logErr := cmd.StderrPipe()
	if err := errors.Join(outErr, logErr); err != nil {
		return &toolError{fmt.Sprintf("cannot start: %v", err)}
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

	pictures := y4mReader{in: bufio.NewReader(stdout), colour: o.Colour}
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
		frame.Index, frame.Time, frame.SourceW, frame.SourceH = index, s.time, int(s.w), int(s.h)
		if frame.crop, err = cropIn(o.Crop, frame.SourceW, frame.SourceH, s.aspect); err != nil {
			return err
		}
		if !emit(frame) {
			return nil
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
