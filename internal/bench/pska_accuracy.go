//go:build unix

package main

import (
	"archive/zip"
	"fmt"
	"io"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/encode"
	"example.com/kinema/features/sift"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/npy"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/learn/matrix"
)

func init() {
	measure("accuracy/jhmdb", jhmdbAccuracy)
	measure("accuracy/scenes", func(b *bench) { b.compare(b.path("scenes", "split.csv"), "--method auto") })
	measure("accuracy/tables", tableAccuracy)
	measure("accuracy/spikes", spikeAccuracy)
	for _, encoding := range []string{"words", "fisher"} {
		flags := []string{"--method svm", "--adaptation neighbours", "--adaptation margin", "--method pska"}
		for i := range flags {
			flags[i] += " --encoding " + encoding
		}
		measure("accuracy/with-adaptation/jhmdb/"+encoding, func(b *bench) { b.compare(b.path("jhmdb", "split1.csv"), flags...) })
		measure("accuracy/with-adaptation/scenes/"+encoding, func(b *bench) { b.compare(b.path("scenes", "split.csv"), flags...) })
	}
}

func (t trained) chosen() string {
	return strings.Join(strings.Fields(fmt.Sprint(t.Settings.Method, " ", t.Settings.Distance, " ", t.Settings.Adaptation)), ", ")
}

// compare trains on one data set in several ways. Each reuses what the cache holds from those before.
func (b *bench) compare(data string, ways ...string) {
	header("flags", "chosen", "accuracy", "mAP", "CPU s", "peak MB")
	for _, flags := range ways {
		t := b.train(data, b.sharedCache(), strings.Fields(flags)...)
		row("`%s` | %s | %.4f | %.4f | %.0f | %.0f", flags, t.chosen(), t.Accuracy, t.MeanAveragePrecision, t.cpu, t.megabytes)
	}
}

func (b *bench) sharedCache() string { return filepath.Join(b.scratch, "cache") }

// jhmdbAccuracy starts each split with nothing in the cache that it can use, since each has its own vocabulary.
func jhmdbAccuracy(b *bench) {
	header("split", "flags", "chosen", "accuracy", "mAP", "CPU s", "wall s", "peak MB")
	var accuracy, precision float64
	for split, flags := range []string{"--method svm", "--method auto", "--method auto"} {
		cache := b.fresh()
		if split == 0 {
			cache = b.sharedCache()
		}
		t := b.train(b.path("jhmdb", fmt.Sprintf("split%d.csv", split+1)), cache, strings.Fields(flags)...)
		row("%d | `%s` | %s | %.4f | %.4f | %.0f | %.0f | %.0f", split+1, flags, t.chosen(), t.Accuracy, t.MeanAveragePrecision, t.cpu, t.wall, t.megabytes)
		accuracy, precision = accuracy+t.Accuracy/3, precision+t.MeanAveragePrecision/3
	}
	row("mean | | | %.4f | %.4f | | |", accuracy, precision)
}

func tableAccuracy(b *bench) {
	header("table", "test rows", "no flags", "chosen", "CPU s", "`--method svm`", "`--method pska`", "chosen", "CPU s")
	for _, name := range []string{"svmguide1", "dna.scale", "a1a", "svmguide3"} {
		data := b.path("tables", name)
		with := func(flags ...string) trained { return b.train(data, b.fresh(), append(flags, "--test", data+".t")...) }
		auto, pska := with(), with("--method", "pska")
		row("%s | %d | %.4f | %s | %.1f | %.4f | %.4f | %s | %.1f", name, auto.Rows, auto.Accuracy, auto.chosen(), auto.cpu,
			with("--method", "svm").Accuracy, pska.Accuracy, pska.chosen(), pska.cpu)
	}
}

// spikeAccuracy adds a spike, of up to 200 times the mean entry, to 2% of the entries of the scenes' word histograms.
func spikeAccuracy(b *bench) {
	train, test := must(dataset.Load(b.path("scenes", "split.csv"), dataset.Options{})).Split()
	rows := slices.Concat(train, test)
	histograms := b.wordHistograms(rows, len(train))
	tables := func(seed uint64) (string, string) {
		x, random := matrix.Dense{Rows: len(rows), Cols: len(histograms[0]), Data: slices.Concat(histograms...)}, rand.New(rand.NewPCG(seed, 0))
		for i := range x.Data {
			if seed > 0 && random.Float64() < 0.02 {
				x.Data[i] += 200 * random.Float32() / float32(x.Cols)
			}
		}
		classes, y := dataset.Classes(rows), make([]float32, len(rows))
		for i, r := range rows {
			y[i] = float32(slices.Index(classes, r.Label))
		}
		return b.table(x.Slice(0, len(train)), y[:len(train)]), b.table(x.Slice(len(train), x.Rows), y[len(train):])
	}
	header("spikes", "`--method svm`", "`--method pska`", "chosen", "share of the loss won back")
	var clean float64
	for seed := range uint64(4) {
		data, others := tables(seed)
		cache := b.fresh()
		plain, adapted := b.train(data, cache, "--test", others, "--method", "svm"), b.train(data, cache, "--test", others, "--method", "pska")
		if seed == 0 {
			clean = plain.Accuracy
			row("none | %.4f | %.4f | %s |", clean, adapted.Accuracy, adapted.chosen())
			continue
		}
		row("seed %d | %.4f | %.4f | %s | %.2f", seed, plain.Accuracy, adapted.Accuracy, adapted.chosen(), (adapted.Accuracy-plain.Accuracy)/(clean-plain.Accuracy))
	}
}

// wordHistograms encodes images with 1,000 words and no pyramid, learned from the first n.
func (b *bench) wordHistograms(rows []dataset.Row, n int) [][]float32 {
	var features sift.Options
	layout := features.Layout()
	layout.Channels = slices.Clone(layout.Channels[:1])
	layout.Channels[0].Words = encode.Plan{Size: 1000}
	sampler := encode.NewSampler(layout.Width, 100000, 0)
	for i := 0; i < n; i += 5 {
		check(encode.Describe(b.ctx, rows[i].Path, features, sampler.Add))
	}
	vocabulary := must(encode.Fit(b.ctx, layout, sampler.Rows(), encode.Options{Kind: encode.Words}))
	return must(parallel.Map(b.ctx, rows, func(r dataset.Row) ([]float32, error) {
		encoder := vocabulary.NewEncoder()
		err := encode.Describe(b.ctx, r.Path, features, encoder.Add)
		return encoder.Vector(), err
	}))
}

// table saves a feature table, and returns the file's path.
func (b *bench) table(x matrix.Dense, y []float32) string {
	path := filepath.Join(b.fresh(), "table.npz")
	check(files.Write(b.ctx, path, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		check(npy.Write(must(archive.CreateHeader(&zip.FileHeader{Name: "X.npy"})), x.Data, x.Rows, x.Cols))
		check(npy.Write(must(archive.CreateHeader(&zip.FileHeader{Name: "y.npy"})), y, len(y)))
		return archive.Close()
	}))
	return path
}
