package video

import (
	"encoding/binary"
	"errors"
	"io"
	"math"
	"math/bits"
	"strings"
)

var (
	errCutOff  = errors.New("the file is cut off: it is shorter than its header says")
	errNoIndex = errors.New("the file is cut off or was never finished: its index is missing")
	errBlank   = errors.New("the file is damaged or incomplete: part of it is blank")
)

// maxParts bounds the walk over a container's parts, to keep it quick. It is about
// an hour of AVI frames, or half a day of one-second MP4 fragments.
const maxParts = 100_000

const (
	// The lengths of the headers in an AVI file.
	chunkHeader, listHeader = 8, 12
	// blank is the name found in space that a download reserved and never filled.
	blank = "\x00\x00\x00\x00"
)

// checkWhole compares a file's length with the lengths that its container states.
// ffmpeg takes a file that ends between two packets for a short clip, without a
// word, and durations cannot tell either: sound may outlast the pictures, and a
// header's frame count may be wrong. Containers that state no length pass.
func (in *input) checkWhole() error { return container{in, in.file.Size()}.check() }

type container struct {
	file io.ReaderAt
	size int64
}

// at returns the bytes at an offset, with zeros in place of any past the end.
// A failed read is left for ffmpeg to meet and report.
func (c container) at(offset int64) (head [16]byte) {
	_, _ = c.file.ReadAt(head[:], offset)
	return head
}

func (c container) check() error {
	head := c.at(0)
	switch {
	case string(head[:4]) == "RIFF" && string(head[8:12]) == "AVI ":
		return c.checkAVI()
	case string(head[:4]) == "\x1a\x45\xdf\xa3":
		return c.checkMatroska()
	case string(head[4:8]) == "ftyp":
		return c.checkMP4()
	}
	return nil
}

// checkAVI checks that every list is whole. The frames are in lists; the index
// after them is not, and a file can do without it.
func (c container) checkAVI() error {
	var offset, riffEnd int64
	for range maxParts {
		name, kind, length := c.chunk(offset)
		end := offset + chunkHeader + length
		switch {
		case offset >= c.size, length == math.MaxUint32: // a writer that cannot seek states no length
			return nil
		case name == "RIFF":
			offset, riffEnd = offset+listHeader, end
		case offset >= riffEnd: // padding or a maker's trailer
			return nil
		case name == "LIST" && end > c.size:
			return errCutOff
		case name == "LIST" && kind == "movi" && c.blankAmongFrames(offset+listHeader, end):
			return errBlank
		case name == blank:
			return errNoIndex
		case name == "idx1":
			offset = riffEnd
		default:
			offset = end + length%2
		}
	}
	return nil
}

// chunk reads an AVI chunk's header. Only a list has a kind.
func (c container) chunk(offset int64) (name, kind string, length int64) {
	head := c.at(offset)
	return string(head[:4]), string(head[chunkHeader:listHeader]), int64(binary.LittleEndian.Uint32(head[4:]))
}

// blankAmongFrames reports whether a list of frames turns to zeros before the number
// of frames in the file's header. ffmpeg would skip them and close the gap in time.
func (c container) blankAmongFrames(offset, end int64) bool {
	const frameCountOffset = 48
	count := c.at(frameCountOffset)
	missing := int64(binary.LittleEndian.Uint32(count[:]))
	for parts := 0; offset+chunkHeader <= end && parts < maxParts; parts++ {
		name, _, length := c.chunk(offset)
		switch {
		case name == blank:
			return missing > 0
		case strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r > '~' }):
			return false // a layout that we cannot follow
		case name == "LIST":
			length = listHeader - chunkHeader
		case name[2:] == "dc", name[2:] == "db":
			missing--
		}
		offset += chunkHeader + length + length%2
	}
	return false
}

// checkMP4 checks that the boxes with the frames and their index are there and whole.
func (c container) checkMP4() error {
	const boxHeader = 8
	const toTheEnd, longLength = 0, 1 // lengths with a special meaning
	indexed := false
	for offset, parts := int64(0), 0; offset < c.size && parts < maxParts; parts++ {
		head := c.at(offset)
		name, length := string(head[4:8]), uint64(binary.BigEndian.Uint32(head[:]))
		left := uint64(c.size - offset)
		switch length {
		case toTheEnd:
			length = left
		case longLength:
			length = binary.BigEndian.Uint64(head[boxHeader:])
		}
		if length > left && (name == "mdat" || name == "moov" || name == "moof") {
			return errCutOff
		}
		if length > left || length < boxHeader { // a maker's trailer
			break
		}
		indexed = indexed || name == "moov"
		offset += int64(length)
	}
	if !indexed {
		return errNoIndex
	}
	return nil
}

// checkMatroska checks the file's two outer elements: its header, and the segment
// that holds everything else.
func (c container) checkMatroska() error {
	const idLength = 4
	var offset int64
	for range 2 {
		head := c.at(offset + idLength)
		// The length takes one byte more than it has leading zeros; the next bit is a marker.
		width := bits.LeadingZeros8(head[0]) + 1
		if width > 8 {
			return nil
		}
		unknown := uint64(1)<<(7*width) - 1
		length := binary.BigEndian.Uint64(head[:]) >> (64 - 8*width) & unknown
		if length == unknown { // a live recording
			return nil
		}
		if offset += idLength + int64(width) + int64(length); offset > c.size {
			return errCutOff
		}
	}
	return nil
}
