package model

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/synth"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/npy"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/pska"
)

// packed returns members as a compressed zip.
func packed(files fstest.MapFS) []byte {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		must(must(archive.Create(name)).Write(files[name].Data))
	}
	must(0, archive.Close())
	return file.Bytes()
}

func unpackBytes(file []byte) (*Model, error) { return unpack(bytes.NewReader(file), int64(len(file))) }

// allocated returns the bytes that f sets aside, in all.
func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestHostileModelsAreRefusedCheaply(t *testing.T) {
	edited := func(name, old, replacement string) fstest.MapFS {
		files := members(name)
		files[headerName].Data = bytes.Replace(files[headerName].Data, []byte(old), []byte(replacement), 1)
		return files
	}
	with := func(name, member string, data []byte) fstest.MapFS {
		files := members(name)
		files[member] = &fstest.MapFile{Data: data}
		return files
	}
	var vast bytes.Buffer
	must(0, npy.Write(&vast, slices.Repeat([]float32{3e38}, 2*efros.Size), 2, efros.Size))
	for _, c := range []struct {
		files fstest.MapFS
		cause string
	}{
		{with("root", "frames/weights/root.npy", make([]byte, 8<<20)), "unpacks to over 50 times"},
		{with("root", "frames/weights/root.npy", append([]byte("\x93NUMPY\x02\x00\xff\xff\xff\x7f"), vast.Bytes()...)), "header is damaged"},
		{with("root", strings.Repeat("a/", 30000)+"a", nil), "too long a name"},
		{with("mmhcrf", "frames/saliency.npy", vast.Bytes()), "a weight is out of range"},
		{edited("mmhcrf", `"indicator": 0.0125`, `"indicator": 1e-40`), "a weight is out of range"},
		{edited("sift", `"channels": [`, `"channels": [`+strings.Repeat("{},", 200000)), "more parts than any model"},
		{edited("sift", `"codebooks": [`, `"codebooks": [`+strings.Repeat(`"",`, 200000)), "more parts than any model"},
	} {
		var err error
		file := packed(c.files)
		if used := allocated(func() { _, err = unpackBytes(file) }); err == nil || !strings.Contains(err.Error(), c.cause) || used > 8<<20 {
			t.Errorf("got %v after %d bytes, want %q", err, used, c.cause)
		}
	}
	if _, err := Load(os.DevNull); err == nil || !strings.Contains(err.Error(), "not a regular file") {
		t.Errorf("a device: %v", err)
	}
}

func TestOversizeModelIsRefusedUnread(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the file would not be sparse")
	}
	path := filepath.Join(t.TempDir(), FileName)
	must(0, os.WriteFile(path, nil, 0o600))
	must(0, os.Truncate(path, 17<<30))
	if _, err := Load(path); err == nil || !strings.Contains(err.Error(), "16 GiB") {
		t.Errorf("got %v", err)
	}
}

func TestLimitsSpareRealModels(t *testing.T) {
	for _, files := range specimens() {
		must(unpackBytes(packed(files)))
	}
	const columns = 50000
	m := must(Load(fixture("linear")))
	v := m.Vectors
	v.Scaling, v.Classifier.Rows, v.Columns.Count, v.Columns.Names = nil, matrix.New(1, columns), columns, nil
	for j := range columns {
		v.Columns.Names = append(v.Columns.Names, fmt.Sprint("column ", j))
	}
	var file bytes.Buffer
	must(0, m.Write(&file))
	if _, err := unpackBytes(file.Bytes()); err != nil {
		t.Errorf("a wide model of zeros: %v", err)
	}
}

// specimens returns the members of a small model of every kind, in both formats.
func specimens() (all []fstest.MapFS) {
	for _, name := range append([]string{"root", "mmhcrf", "sift", "trajectories", "words"}, tableModels...) {
		all = append(all, members(name))
	}
	for _, c := range []struct {
		from   string
		change func(*Model)
	}{
		{"mmhcrf", func(m *Model) { m.Frames.Marginal, m.Settings.Crop = true, Crop(image.Rect(1, 2, 30, 40)) }},
		{"margin", func(m *Model) { m.Vectors.Classifier.Suppressed = true }},
		{"svm", func(m *Model) {
			c := m.Vectors.Classifier
			c.Selected, c.Rows = []float32{1, 0, 1}, matrix.New(c.Rows.Rows, 2)
		}},
		{"svm", func(m *Model) {
			m.Vectors.Classifier.Gate = &pska.Gate{
				Ends: []int{1, 3}, Gammas: []float64{1, 2}, Weights: matrix.New(2, 3), Bias: make([]float32, 2), Centre: make([]float32, 3),
			}
		}},
	} {
		var file bytes.Buffer
		m := must(Load(fixture(c.from)))
		c.change(m)
		must(0, m.Write(&file))
		all = append(all, membersOf(must(zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len())))))
	}
	return all
}

// use predicts with a model, if the members make one, and returns the scores. It decodes no file.
func use(t *testing.T, files fstest.MapFS) (scores []float32) {
	m, err := Read(files)
	if err != nil {
		return nil
	}
	if m.Frames != nil {
		motion := efros.Motion{Image: matrix.New(efros.Height*efros.Width, efros.Channels)}
		motion.Image.Data[700] = 1
		for e, err := range m.Frames.Explain(efros.Replay([]efros.Motion{motion})) {
			_ = m.Classes[must(e, err).Class]
		}
		scores = must(m.Frames.Classify(efros.Replay([]efros.Motion{motion}))).Scores
	} else {
		row := slices.Repeat([]float32{0.5}, m.Vectors.Classifier.Width())
		if e := m.Vectors.Encoding; e != nil {
			row = encodeGlimpse(t, e)
		}
		scores = must(m.Vectors.Classify(t.Context(), [][]float32{row}))[0].Scores
	}
	if scores != nil && len(scores) != len(m.Classes) {
		t.Errorf("%d scores for %d classes", len(scores), len(m.Classes))
	}
	return scores
}

// encodeGlimpse encodes two tiny frames.
func encodeGlimpse(t *testing.T, e *Encoding) []float32 {
	features, encoder := e.Descriptors.Features(), e.Vocabulary.NewEncoder()
	if o := features.Reading(); o.MaxSide < 1 || o != (video.Options{MaxSide: o.MaxSide, Rate: o.Rate}) {
		t.Errorf("the model reads frames with %+v", o)
	}
	describer := features.Start(encoder.Add)
	for frame := range (synth.Clip{W: 16, H: 16, FPS: 10, Seconds: 0.2}).Frames() {
		describer.Add(frame)
	}
	describer.Close()
	return encoder.Vector()
}

// TestAbsurdNumbers puts each of some values in place of every number in every kind of model.json.
func TestAbsurdNumbers(t *testing.T) {
	used := 0
	for _, files := range specimens() {
		header := files[headerName].Data
		tokens := json.NewDecoder(bytes.NewReader(header))
		tokens.UseNumber()
		for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
			number, ok := token.(json.Number)
			if !ok {
				continue
			}
			end := int(tokens.InputOffset())
			for _, absurd := range []string{"0", "-1", "9223372036854775807", "1e-300", "1e300"} {
				files[headerName].Data = slices.Concat(header[:end-len(number)], []byte(absurd), header[end:])
				scores := use(t, files)
				if used += min(len(scores), 1); !matrix.Finite(scores) {
					t.Errorf("%s after %q gives %v", absurd, header[max(0, end-60):end-len(number)], scores)
				}
			}
		}
	}
	if used < 100 {
		t.Errorf("only %d of the models could predict", used)
	}
}

// FuzzModel changes model.json and one value of an array, and checks that a model which loads can predict.
func FuzzModel(f *testing.F) {
	all := specimens()
	for i, files := range all {
		f.Add(uint8(i), files[headerName].Data, uint8(i), uint16(i), uint32(0x7f000000))
	}
	f.Fuzz(func(t *testing.T, which uint8, header []byte, array uint8, place uint16, bits uint32) {
		files := maps.Clone(all[int(which)%len(all)])
		name := slices.Sorted(maps.Keys(files))[int(array)%len(files)]
		data := bytes.Clone(files[name].Data)
		binary.LittleEndian.PutUint32(data[len(data)-4-4*(int(place)%(len(data)/4)):], bits)
		files[name], files[headerName] = &fstest.MapFile{Data: data}, &fstest.MapFile{Data: header}
		if used := allocated(func() { use(t, files) }); used > 64<<20+100*uint64(len(header)) {
			t.Errorf("it took %d bytes", used)
		}
	})
}

// FuzzArchive changes the zip itself.
func FuzzArchive(f *testing.F) {
	f.Add(packed(members("svm")))
	f.Add(must(os.ReadFile(fixture("margin"))))
	f.Fuzz(func(t *testing.T, file []byte) {
		if used := allocated(func() { _, _ = unpackBytes(file) }); used > 32<<20+1000*uint64(len(file)) {
			t.Errorf("it took %d bytes", used)
		}
	})
}
