package video

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"strconv"

	"example.com/kinema/internal/files"
)

// The header of a Norpix sequence, the format of the Olympic Sports and Caltech data sets. All is little-endian.
const (
	seqMagic                          = 0xFEED
	seqHeader                         = 1024
	seqCountOffset, seqRateOffset     = 572, 584
	seqLengthBytes                    = 4
	seqSlowest, seqFastest, seqFrames = 1e-3, 1e5, 10_000_000 // beyond any camera, so signs of damage
)

// seqGaps are the sizes, in the format's versions, of the timestamp and padding after a frame.
var seqGaps = []int64{8, 16}

var errNotSeq = errors.New("not a Norpix sequence of JPEG or PNG frames")

func isSeq(location string) bool { return extension(location) == ".seq" }

// withSeq calls use on the frames of a sequence file.
func withSeq(ctx context.Context, location string, use func(reel) error) error {
	file, err := files.Open(ctx, location)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	in := &input{file: file, location: location}
	frames, err := parseSeq(in, file.Size())
	if err == nil {
		err = use(frames)
	}
	return cmp.Or(in.outage(), err)
}

// parseSeq finds the frames. Each is its length, which counts itself, and then a picture.
func parseSeq(file io.ReaderAt, size int64) (reel, error) {
	var header [seqHeader]byte
	if _, err := file.ReadAt(header[:], 0); err != nil || binary.LittleEndian.Uint32(header[:]) != seqMagic {
		return reel{}, errNotSeq
	}
	count := binary.LittleEndian.Uint32(header[seqCountOffset:])
	rate := math.Float64frombits(binary.LittleEndian.Uint64(header[seqRateOffset:]))
	if !(rate >= seqSlowest && rate <= seqFastest) || count < 1 || count > seqFrames {
		return reel{}, errors.New("the sequence's header has no usable frame rate or count")
	}
	// pictureAt returns the picture of a frame that begins at an offset, if a whole one does.
	pictureAt := func(offset int64) *io.SectionReader {
		head := container{file, size}.at(offset)
		length, magic := int64(binary.LittleEndian.Uint32(head[:])), head[seqLengthBytes:]
		if length <= seqLengthBytes || offset+length > size || !bytes.HasPrefix(magic, []byte("\xff\xd8")) && !bytes.HasPrefix(magic, []byte("\x89PNG")) {
			return nil
		}
		return io.NewSectionReader(file, offset+seqLengthBytes, length-seqLengthBytes)
	}
	pictures := []*io.SectionReader{pictureAt(seqHeader)}
	if pictures[0] == nil {
		return reel{}, errNotSeq
	}
	for len(pictures) < int(count) {
		_, start, length := pictures[len(pictures)-1].Outer()
		var next *io.SectionReader
		for _, gap := range seqGaps {
			next = cmp.Or(next, pictureAt(start+length+gap))
		}
		if next == nil {
			return reel{}, errCutOff
		}
		pictures = append(pictures, next)
	}
	return reel{
		count: len(pictures), rate: rate,
		load: func(i int) (still, error) { return decodeImage(pictures[i], pictures[i].Size()) },
		name: strconv.Itoa,
	}, nil
}
