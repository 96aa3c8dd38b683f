package model

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"example.com/kinema/learn/pska"
)

// These limits are far above what training gives. They keep the memory and time that a model takes in proportion to its file.
const (
	maxHeaderBytes = 64 << 20
	maxArrayBytes  = 16 << 30
	// A file may unpack to maxInflation times its size, and spareBytes. Arrays are written
	// unpacked, but whoever zips a model again may pack sparse histograms tenfold.
	maxInflation, spareBytes = 50, 1 << 20
	// maxPieces bounds the file's members, and the keys, values and brackets of model.json, of which a model has under 1,000.
	maxPieces = 10_000
	// maxNames bounds the names of classes and columns, which are not counted among those.
	maxNames = 2_000_000
	// maxPath bounds a member's name, every prefix of which package zip takes for a folder.
	maxPath = 255
	// maxWeight bounds the part family's weights, and its scales and their inverses, so that no score overflows.
	maxWeight = 1e9
	// maxCoefficient does the same in the kernel family, where a coefficient may be [MaxCost] times a rare class's share of it.
	maxCoefficient = 1e15
)

var errTooLarge = fmt.Errorf("it is larger than the %d GiB that a model may be", maxArrayBytes>>30)

// checkArchive refuses a file by its list of members, before any is unpacked.
func checkArchive(archive *zip.Reader, fileSize int64) error {
	unpacked := 0.0 // a float cannot overflow
	for i, member := range archive.File {
		if i == maxPieces || len(member.Name) > maxPath {
			return errors.New("not a Kinema model: it has too many members, or one with too long a name")
		}
		unpacked += float64(member.UncompressedSize64)
	}
	if unpacked > maxInflation*float64(fileSize)+spareBytes {
		return fmt.Errorf("it unpacks to over %d times its size, which no model does", maxInflation)
	}
	return nil
}

// checkPieces refuses JSON with too many pieces, since two bytes of it can stand for hundreds in memory.
func checkPieces(text []byte) error {
	tokens := json.NewDecoder(bytes.NewReader(text))
	var pieces, names int
	var key string
	inNames := false
	for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
		word, isText := token.(string)
		if inNames && isText {
			names++
		} else {
			pieces++
			inNames = token == json.Delim('[') && (key == "classes" || key == "names")
		}
		if key = word; pieces > maxPieces || names > maxNames {
			return errors.New("it has more parts than any model")
		}
	}
	return nil
}

// checkLimits refuses a model whose pieces fit together, but whose scores would overflow or take undue work.
func (m *Model) checkLimits() error {
	var arrays [][]float32
	limit := float32(maxWeight)
	if f := m.Frames; f != nil {
		arrays = [][]float32{f.Weights.Root.Data, f.Weights.Latent, f.Saliency.Data}
		if p := f.Parts; p != nil {
			arrays = append(arrays, []float32{p.Soft, p.Appearance, p.Indicator, 1 / p.Soft, 1 / p.Indicator})
		}
	} else {
		c := cmp.Or(m.Vectors.Classifier, new(pska.Classifier))
		arrays, limit = [][]float32{c.Machines.Coefficients.Data}, maxCoefficient
		if e := m.Vectors.Encoding; e != nil {
			if len(e.Vocabulary.Codebooks) > len(e.Descriptors.Features().Layout().Channels) {
				return errors.New("its vocabulary has more channels than its descriptors")
			}
			arrays = append(arrays, c.Rows.Data) // a table's own values may be of any size
		}
	}
	for _, array := range arrays {
		if slices.ContainsFunc(array, func(w float32) bool { return w > limit || w < -limit }) {
			return errors.New("a weight is out of range")
		}
	}
	return nil
}
