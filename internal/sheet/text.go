// Package sheet reads CSV text as people and spreadsheets save it: with any
// separator and line end, a byte-order mark, decimal commas, a title above the
// header, empty rows and padding.
package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLineBytes holds a million numbers written in full.
const MaxLineBytes = 32 << 20

// Worded turns a system error into "file: cause", without the system call's name.
func Worded(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", pathErr.Path, pathErr.Err)
	}
	return err
}

// ErrorAt returns an error that names a file and a line.
func ErrorAt(location string, line int, format string, args ...any) error {
	return fmt.Errorf("%s: line %d: %s", location, line, fmt.Sprintf(format, args...))
}

// Lines reads text a line at a time. A line ends in LF, CRLF or CR.
type Lines struct {
	Location string
	Number   int // The current line's, from 1.
	scanner  *bufio.Scanner
}

// NewLines reads the text in r. Location is for errors.
func NewLines(location string, r io.Reader) *Lines {
	const firstBuffer = 64 << 10
	scanner := bufio.NewScanner(transform.NewReader(bufio.NewReaderSize(r, firstBuffer), textunicode.BOMOverride(transform.Nop)))
	scanner.Buffer(make([]byte, firstBuffer), MaxLineBytes)
	scanner.Split(new(lineSplitter).split)
	return &Lines{Location: location, scanner: scanner}
}

// Next moves to the next line, if there is one.
func (l *Lines) Next() bool {
	l.Number++
	return l.scanner.Scan()
}

// Bytes returns the current line without its end. It is valid until Next.
func (l *Lines) Bytes() []byte { return l.scanner.Bytes() }

// Err returns what stopped Next, unless that was the end of the text.
func (l *Lines) Err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return ErrorAt(l.Location, l.Number, "longer than the limit of %d MiB", MaxLineBytes>>20)
	}
	return Worded(l.scanner.Err())
}

// lineSplitter remembers how much of a long line it has searched, so that it searches each byte once.
type lineSplitter struct{ searched int }

func (s *lineSplitter) split(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := len(data)
	for _, mark := range []byte{'\n', '\r'} {
		if i := bytes.IndexByte(data[s.searched:end], mark); i >= 0 {
			end = s.searched + i
		}
	}
	undecided := end == len(data) || (end == len(data)-1 && data[end] == '\r')
	if len(data) == 0 || (undecided && !atEOF) {
		s.searched = end
		return 0, nil, nil
	}
	s.searched = 0
	if bytes.HasPrefix(data[end:], []byte("\r\n")) {
		return end + 2, data[:end], nil
	}
	return min(end+1, len(data)), data[:end], nil
}

// joined reads the remaining lines as one text, with LF after each.
type joined struct {
	lines   *Lines
	pending bytes.Buffer
}

func (j *joined) Read(p []byte) (int, error) {
	if j.pending.Len() == 0 {
		if j.lines.Next() {
			j.pending.Write(j.lines.Bytes())
			j.pending.WriteByte('\n')
		} else if err := j.lines.Err(); err != nil {
			return 0, err
		}
	}
	return j.pending.Read(p)
}
