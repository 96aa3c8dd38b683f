package encode_test

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"example.com/kinema/features/encode"
	"example.com/kinema/learn/matrix"
)

func TestSmallAndDegenerateSamples(t *testing.T) {
	samples := map[string]matrix.Dense{
		"empty": {}, "one row": blobs(1, 20, 1), "few rows": blobs(90, 20, 1), "zeros": matrix.New(500, 20),
		"copies": {Rows: 500, Cols: 20, Data: slices.Repeat(blobs(1, 20, 1).Data, 500)},
	}
	for name, sample := range samples {
		for _, kind := range kinds {
			v := fit(t, layout(), sample, encode.Options{Kind: kind, Size: 1000})
			if k := v.Codebooks[0].Centres.Rows; k > max(1, sample.Rows/5) {
				t.Errorf("%s, %s: %d centres from %d rows", name, kind, k, sample.Rows)
			}
			if none := vector(v); !slices.Equal(none, make([]float32, v.Size())) {
				t.Errorf("%s, %s: no rows gave %v", name, kind, none)
			}
			got := wide(vector(v, blobs(50, 20, 2)))
			size, want := floats.Norm(got, 2), 1.0
			if kind == encode.Words {
				size, want = floats.Sum(got), 1.5
			}
			if !(math.Abs(size-want) < 1e-5) {
				t.Errorf("%s, %s: the vector's norm is %v, want %v", name, kind, size, want)
			}
		}
	}
}

func TestFitRefusesBadInput(t *testing.T) {
	rows, notFinite := blobs(100, 20, 1), blobs(100, 20, 1)
	notFinite.Data[77] = float32(math.NaN())
	for name, bad := range map[string]struct {
		sample matrix.Dense
		o      encode.Options
	}{
		"kind": {rows, encode.Options{Kind: "vlad"}}, "size": {rows, encode.Options{Size: -1}},
		"width": {sample: blobs(100, 19, 1)}, "NaN": {sample: notFinite},
	} {
		if _, err := encode.Fit(t.Context(), layout(), bad.sample, bad.o); err == nil {
			t.Errorf("a bad %s was accepted", name)
		}
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := encode.Fit(ctx, layout(), rows, encode.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}

func travelled(t *testing.T, v *encode.Vocabulary) *encode.Vocabulary {
	t.Helper()
	var wire bytes.Buffer
	var arrived encode.Vocabulary
	if err := errors.Join(gob.NewEncoder(&wire).Encode(v), gob.NewDecoder(&wire).Decode(&arrived), arrived.Check()); err != nil {
		t.Fatal(err)
	}
	return &arrived
}

func TestVocabularyRepeatsAndTravels(t *testing.T) {
	rows := blobs(500, 20, 1)
	for _, kind := range kinds {
		seeded := func(seed uint64) *encode.Vocabulary {
			return fit(t, layout(), rows, encode.Options{Kind: kind, Seed: seed})
		}
		want := vector(seeded(1), rows)
		if !slices.Equal(vector(travelled(t, seeded(1)), rows), want) || slices.Equal(vector(seeded(2), rows), want) {
			t.Errorf("%s: the vector should depend on the seed alone", kind)
		}
	}
}

func TestCheckFindsDamage(t *testing.T) {
	sound := fit(t, layout(), blobs(500, 20, 1), encode.Options{})
	type parts struct {
		*encode.Vocabulary
		channel *encode.Channel
		book    *encode.Codebook
	}
	for name, damage := range map[string]func(parts){
		"kind":        func(p parts) { p.Kind = "" },
		"no codebook": func(p parts) { p.Codebooks = p.Codebooks[:1] },
		"position":    func(p parts) { p.Layout.Y = 20 },
		"size":        func(p parts) { p.channel.Size = math.MaxInt },
		"match":       func(p parts) { p.channel.Only.Column = -1 },
		"extra":       func(p parts) { p.channel.Fisher.Extra[0] = 99 },
		"weight":      func(p parts) { p.channel.Weight = math.NaN() },
		"empty grid":  func(p parts) { p.channel.Fisher.Pyramid = []encode.Grid{{}} },
		"fine grids": func(p parts) {
			p.channel.Fisher.Pyramid = []encode.Grid{{Across: 251, Down: 1}, {Across: 241, Down: 1}}
		},
		"many grids":    func(p parts) { p.channel.Fisher.Pyramid = slices.Repeat([]encode.Grid{{Across: 16, Down: 16}}, 9000) },
		"short axes":    func(p parts) { p.book.Axes.Data = p.book.Axes.Data[1:] },
		"no centres":    func(p parts) { p.book.Centres = matrix.Dense{} },
		"infinite mean": func(p parts) { p.book.Centres.Data[0] = float32(math.Inf(1)) },
		"zero variance": func(p parts) { p.book.Variances.Data[3] = 0 },
	} {
		v := travelled(t, sound)
		if damage(parts{v, &v.Layout.Channels[1], &v.Codebooks[1]}); v.Check() == nil {
			t.Errorf("%s: not noticed", name)
		}
	}
}
