package model

import (
	"archive/zip"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"reflect"
	"slices"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/npy"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/model/registry"
)

const (
	// FileName is the model's name within a run's folder.
	FileName = "model.kinema"

	headerName = "model.json"
)

var errTooNew = errors.New("a newer version of Kinema wrote this model; upgrade to use it")

// header is model.json: the model without its arrays, and their shapes by name.
type header struct {
	Format int `json:"format"`
	Model
	Arrays map[string][]int `json:"arrays"`
}

// Save writes the model file at a path or gs:// location. A file that is there is replaced only once the new one is whole.
func (m *Model) Save(location string) error {
	return files.Write(files.Background, location, m.Write)
}

// Write writes the model file. The same model always gives the same bytes.
func (m *Model) Write(w io.Writer) error {
	h := header{Format: m.format(), Model: *m, Arrays: map[string][]int{}}
	var names []string
	var values [][]float32
	visitArrays(reflect.ValueOf(&h.Model).Elem(), "", func(name string, field any) {
		if shape, data := detach(field); slices.Max(shape) > 0 {
			h.Arrays[name], names, values = shape, append(names, name), append(values, data)
		}
	})
	archive := zip.NewWriter(w)
	member, err := archive.Create(headerName)
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(&h, "", "  ")
	if err != nil {
		return err
	}
	if m.Vectors != nil && m.Vectors.Added != nil && checkPieces(text) != nil {
		return fmt.Errorf("the method %s has too many values for JSON; it must keep them in a matrix.Dense or a []float32", m.Vectors.Added.Method)
	}
	if _, err := member.Write(append(text, '\n')); err != nil {
		return err
	}
	for i, name := range names {
		// Weights barely compress, and every prediction would pay to inflate them.
		if member, err = archive.CreateHeader(&zip.FileHeader{Name: name + ".npy", Method: zip.Store}); err != nil {
			return err
		}
		if err := npy.Write(member, values[i], h.Arrays[name]...); err != nil {
			return err
		}
	}
	return archive.Close()
}

// Digest returns the SHA-256 of the model's file, in hexadecimal.
func (m *Model) Digest() string {
	hash := sha256.New()
	_ = m.Write(hash) // a hash takes every write
	return hex.EncodeToString(hash.Sum(nil))
}

// Load reads a model from its file, from the run's folder that holds it, or from a registry, whose
// current version it takes. The location is a path or gs://bucket/name.
func Load(location string) (*Model, error) {
	ctx := files.Background
	info, err := files.Stat(ctx, location)
	if info.Folder {
		if location, err = registry.Locate(ctx, location, FileName); err != nil {
			return nil, err
		}
	}
	var m *Model
	if info.Stream { // a pipe could keep us waiting, and a zip is read from its end
		err = errors.New("not a regular file")
	} else if err == nil {
		m, err = files.With(ctx, location, readFile)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: there is no model here", location)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", location, files.Cause(err))
	}
	return m, nil
}

func readFile(file files.File) (*Model, error) {
	if file.Size() > maxArrayBytes+maxHeaderBytes {
		return nil, errTooLarge
	}
	return unpack(file, file.Size())
}

func unpack(file io.ReaderAt, size int64) (*Model, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, fmt.Errorf("not a Kinema model, or cut off (%w)", err)
	}
	if err := checkArchive(archive, size); err != nil {
		return nil, err
	}
	return Read(archive)
}

// Read reads a model from its file's members, as a [zip.Reader] gives them. It trusts nothing in
// them, but takes as much memory as they say that they hold. [Load] also compares that with the file's size.
func Read(archive fs.FS) (*Model, error) {
	var h header
	err := readMember(archive, headerName, func(r io.Reader, _ int64) error {
		text, err := io.ReadAll(io.LimitReader(r, maxHeaderBytes))
		if err := cmp.Or(err, checkPieces(text)); err != nil {
			return err
		}
		return json.Unmarshal(text, &h)
	})
	if h.Format > newestFormat {
		return nil, errTooNew
	}
	if lacking, ok := errors.AsType[unregistered](err); ok {
		return nil, lacking
	}
	room := float64(maxArrayBytes)
	visitArrays(reflect.ValueOf(&h.Model).Elem(), "", func(name string, field any) {
		detach(field)
		shape, listed := h.Arrays[name]
		if !listed || err != nil {
			return
		}
		err = readMember(archive, name+".npy", func(r io.Reader, size int64) error {
			bytes := 4.0
			for _, n := range shape {
				bytes *= float64(n)
			}
			if room -= bytes; len(shape) == 0 || slices.Min(shape) < 0 || slices.Max(shape) > maxArrayBytes/16 || bytes > float64(size) || room < 0 {
				return fmt.Errorf("it cannot have the shape %v", shape)
			}
			data, err := npy.Read(r, shape...)
			if err != nil {
				return err
			}
			if !matrix.Finite(data) {
				return errors.New("it holds NaN or infinity")
			}
			return attach(field, shape, data)
		})
	})
	if err != nil {
		return nil, err
	}
	if err := h.check(); err != nil {
		return nil, err
	}
	return &h.Model, h.checkLimits()
}

func readMember(archive fs.FS, name string, decode func(r io.Reader, size int64) error) error {
	member, err := archive.Open(name)
	if err != nil {
		return fmt.Errorf("not a whole Kinema model: it has no readable %s", name)
	}
	defer func() { _ = member.Close() }()
	info, err := member.Stat()
	if err == nil {
		err = decode(member, info.Size())
	}
	if err == nil {
		// A zip member's checksum is tested only when its end is read.
		_, err = io.Copy(io.Discard, io.LimitReader(member, maxHeaderBytes))
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	return nil
}
