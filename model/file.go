package model

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/figure"
	"example.com/kinema/internal/npy"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/parts"
)

const (
	// FileName is the model's name within a run's folder.
	FileName = "model.kinema"
	// format is the version of the file's layout, which docs/model-file.md describes.
	format = 1

	headerName     = "model.json"
	maxHeaderBytes = 1 << 20
)

// header is model.json.
type header struct {
	Format   int          `json:"format"`
	Classes  []string     `json:"classes"`
	Settings Settings     `json:"settings"`
	Features features     `json:"features"`
	Parts    *parts.Model `json:"parts,omitempty"`
}

// features says what the weights apply to.
type features struct {
	Tracker int `json:"tracker_version"`
	Motion  int `json:"motion_version"`
}

// An array is one .npy member of the file.
type array struct {
	name   string
	shape  []int
	values *[]float32
}

// arrays lists the file's arrays, and gives the model's matrices the sizes that its settings call for.
func (m *Model) arrays() []array {
	classes := len(m.Classes)
	m.Weights.Root.Rows, m.Weights.Root.Cols = classes, m.images()*efros.Size
	list := []array{{"root.npy", []int{classes, m.images(), efros.Height, efros.Width, efros.Channels}, &m.Weights.Root.Data}}
	if m.Parts != nil {
		m.Saliency.Rows, m.Saliency.Cols = classes, efros.Size
		list = append(list,
			array{"saliency.npy", []int{classes, efros.Height, efros.Width, efros.Channels}, &m.Saliency.Data},
			array{"parts.npy", []int{m.Parts.Size()}, &m.Weights.Latent})
	}
	return list
}

// Save writes the model file at a location. A file that is there is replaced only once the new one is whole.
func (m *Model) Save(location string) error {
	return store.WriteFile(location, m.Write)
}

// Write writes the model file. The same model always gives the same bytes.
func (m *Model) Write(w io.Writer) error {
	archive := zip.NewWriter(w)
	member, err := archive.Create(headerName)
	if err != nil {
		return err
	}
	text := json.NewEncoder(member)
	text.SetIndent("", "  ")
	if err := text.Encode(header{format, m.Classes, m.Settings, features{figure.Version, efros.Version}, m.Parts}); err != nil {
		return err
	}
	view := *m
	for _, a := range view.arrays() {
		// Weights barely compress, and every prediction would pay to inflate them.
		if member, err = archive.CreateHeader(&zip.FileHeader{Name: a.name, Method: zip.Store}); err != nil {
			return err
		}
		if err := npy.Write(member, *a.values, a.shape...); err != nil {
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

// Load reads a model from its file, or from the run's folder that holds it.
func Load(location string) (*Model, error) {
	if err := store.CheckLocal(location); err != nil {
		return nil, err
	}
	if info, err := os.Stat(location); err == nil && info.IsDir() {
		location = filepath.Join(location, FileName)
	}
	archive, err := zip.OpenReader(location)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: there is no model here", location)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: not a Kinema model, or cut off (%w)", location, err)
	}
	defer func() { _ = archive.Close() }()
	m, err := read(archive)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	return m, nil
}

// read trusts nothing in the file: sizes are checked against the limits before anything is allocated.
func read(archive fs.FS) (*Model, error) {
	var h header
	if err := readMember(archive, headerName, func(r io.Reader) error {
		return json.NewDecoder(io.LimitReader(r, maxHeaderBytes)).Decode(&h)
	}); err != nil {
		return nil, err
	}
	if h.Format > format || h.Features.Motion > efros.Version {
		return nil, errors.New("a newer version of Kinema wrote this model; upgrade to use it")
	}
	if err := h.check(); err != nil {
		return nil, fmt.Errorf("%s: %w", headerName, err)
	}
	m := &Model{Classes: h.Classes, Settings: h.Settings, Parts: h.Parts}
	for _, a := range m.arrays() {
		if err := readMember(archive, a.name, func(r io.Reader) (err error) {
			if *a.values, err = npy.Read(r, a.shape...); err == nil && !matrix.Finite(*a.values) {
				err = errors.New("it holds NaN or infinity")
			}
			return err
		}); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func readMember(archive fs.FS, name string, decode func(io.Reader) error) error {
	member, err := archive.Open(name)
	if err != nil {
		return fmt.Errorf("not a whole Kinema model: it has no readable %s", name)
	}
	defer func() { _ = member.Close() }()
	if err = decode(member); err == nil {
		// A zip member's checksum is tested only when its end is read.
		_, err = io.Copy(io.Discard, io.LimitReader(member, maxHeaderBytes))
	}
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	return nil
}

func (h *header) check() error {
	s, p := h.Settings, h.Parts
	switch {
	case h.Format < 1:
		return errors.New("it has no format version")
	case len(h.Classes) < 2 || len(h.Classes) > MaxClasses:
		return fmt.Errorf("a model has 2 to %d classes", MaxClasses)
	case len(slices.Compact(slices.Sorted(slices.Values(h.Classes)))) < len(h.Classes):
		return errors.New("a class is listed twice")
	case s.Context == nil || s.Mirror == nil || (s.Method == MMHCRF) != (p != nil):
		return errors.New("its settings are incomplete")
	case p == nil:
		return s.Check()
	case p.Height != efros.Height || p.Width != efros.Width || p.Channels != efros.Channels || p.Classes != len(h.Classes):
		return errors.New("its part model does not fit its features and classes")
	}
	return errors.Join(s.Check(), p.Check())
}
