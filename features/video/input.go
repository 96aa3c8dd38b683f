package video

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"example.com/kinema/internal/files"
)

// containers lists the formats that ffmpeg may open. Playlists, concat lists and
// image patterns, which would open other files, are not among them.
const containers = "asf,avi,dv,flv,gif,h264,hevc,jpeg_pipe,m4v,matroska,mjpeg,mov,mpeg,mpegts,mpegvideo,mxf,ogg,yuv4mpegpipe"

// input is an open video file. ffmpeg reads a local one itself, and an
// object in a bucket from a server on loopback, in the ranges that it needs.
type input struct {
	file     files.File
	location string

	url     string
	asked   atomic.Bool           // ffmpeg has reached the server
	failure atomic.Pointer[error] // of storage
}

// withInput opens a video file for as long as use takes. A failure of storage
// comes back as it is, whatever ffmpeg has made of the missing bytes.
func withInput(ctx context.Context, location string, use func(*input) error) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	file, err := files.Open(ctx, location)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	in := &input{file: file, location: location}
	if !files.Remote(location) {
		return use(in)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return &toolError{fmt.Sprintf("cannot be given a file from a bucket: %v", err)}
	}
	secret, router := "/"+rand.Text(), http.NewServeMux()
	router.HandleFunc("GET "+secret, func(w http.ResponseWriter, r *http.Request) {
		in.asked.Store(true)
		http.ServeContent(w, r, "", time.Time{}, io.NewSectionReader(in, 0, file.Size()))
	})
	server := http.Server{Handler: router}
	go server.Serve(listener) //nolint:errcheck // it ends with Close
	defer server.Close()      //nolint:errcheck // nothing more can be done
	in.url = "http://" + listener.Addr().String() + secret

	switch err := use(in); {
	case in.outage() != nil:
		return in.outage()
	case errors.Is(err, errNotVideo) && !in.asked.Load():
		return &toolError{"cannot read from a bucket: it needs its concatf and http protocols, and the loopback network"}
	default:
		return err
	}
}

// ReadAt notes a failure of storage before anybody can take it for the file's end.
func (in *input) ReadAt(p []byte, offset int64) (int, error) {
	n, err := in.file.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) && files.Remote(in.location) {
		in.failure.CompareAndSwap(nil, &err)
	}
	return n, err
}

func (in *input) outage() error {
	if err := in.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// firstVideo picks an input's stream. A capital V leaves out cover art.
const firstVideo = "V:0"

var (
	// fullLog has ffmpeg log all that a [decodeLog] follows, and bare keeps a file's own text out of an output.
	fullLog = []string{"-loglevel", "repeat+level+info"}
	bare    = []string{"-map_metadata", "-1", "-map_chapters", "-1"}
)

// source returns ffmpeg's arguments for one input.
func source(protocols, url string, pixels int) []string {
	return []string{"-protocol_whitelist", protocols, "-format_whitelist", containers, "-max_pixels", strconv.Itoa(pixels), "-threads", "1", "-i", url}
}

// command prepares an ffmpeg that takes the file's first video stream, with arguments for the reading and for the output.
func (in *input) command(ctx context.Context, reading []string, output ...string) *exec.Cmd {
	protocols, url := "file", fileURL(in.location)
	if in.url != "" {
		// Other users can see a command line, so the address goes in a list on standard input.
		protocols, url = "concatf,pipe,http,tcp", "concatf:pipe:0"
	}
	cmd := command(ctx, slices.Concat(fullLog, reading, source(protocols, url, maxPixels), []string{"-map", "0:" + firstVideo}, bare, output)...)
	if in.url != "" {
		cmd.Stdin, cmd.Env = strings.NewReader(in.url), append(cmd.Env, "http_proxy=", "no_proxy=*")
	}
	return cmd
}
