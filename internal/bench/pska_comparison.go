//go:build unix

package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/dataset"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/metrics"
	"example.com/kinema/learn/pska"
	"example.com/kinema/model"
	"example.com/kinema/pipelines/runner"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/stage"
)

// The paper's figures are for data that we do not have: mAP in its Table 1, and accuracy / mAP in its Table 2.
func init() {
	measure("accuracy/comparison/jhmdb", func(b *bench) {
		b.comparison(b.path("jhmdb", "split1.csv"), "Olympic Sports (mAP)", map[model.Adaptation]string{
			model.None: "0.829", model.Selection: "0.829", model.Suppression: "0.794", model.Localised: "0.855", model.Margin: "0.894",
		})
	})
	measure("accuracy/comparison/scenes", func(b *bench) {
		b.comparison(b.path("scenes", "split.csv"), "MIT Indoor", map[model.Adaptation]string{
			model.None: "0.513 / 0.467", model.Margin: "0.636 / 0.644, with post-processing",
		})
	})
}

// comparison repeats the paper's Table 1 and Fig. 3 in its own regime: words and the ℓ1 distance. All rows share one encoding.
func (b *bench) comparison(data, others string, published map[model.Adaptation]string) {
	header("`--adaptation`", "chosen", "accuracy", "mAP", "CPU s", "the paper, on other data: "+others)
	runs := map[model.Adaptation]trained{}
	for _, way := range []model.Adaptation{model.None, model.Margin, model.Selection, model.Suppression, model.Localised, model.Neighbours} {
		flags := "--encoding words --distance l1 --adaptation " + string(way)
		if way == model.Suppression { // the paper gives it the same z
			flags += fmt.Sprint(" --lambda ", runs[model.Margin].Settings.Lambda)
		}
		t := b.train(data, b.sharedCache(), strings.Fields(flags)...)
		chosen := fmt.Sprintf("γ %.3g, C %g", t.Settings.Gamma, t.Settings.Cost)
		if t.Settings.Lambda > 0 {
			chosen += fmt.Sprintf(", λ %g", t.Settings.Lambda)
		}
		if sparsity := t.Solver[0].Sparsity; sparsity > 0 {
			chosen += fmt.Sprintf(", z < 1 in %.2f%%", 100*sparsity)
		}
		row("`%s` | %s | %.4f | %.4f | %.0f | %s", way, chosen, t.Accuracy, t.MeanAveragePrecision, t.cpu, published[way])
		runs[way] = t
	}
	fmt.Println()
	b.sparsityCurve(data, must(model.Load(runs[model.None].run)))
}

// sparsityCurve is Fig. 3, with the settings and calibration of a plain SVM. One z serves all classes, since one for each
// costs six times as much. As in the paper, selection removes as many columns as a sample has values with z < ½.
func (b *bench) sparsityCurve(data string, plain *model.Model) {
	train, test := must(dataset.Load(data, dataset.Options{})).Split()
	p := &pska.Problem{Count: len(plain.Classes)}
	for i, vector := range b.encoded(plain, train) {
		if vector != nil {
			p.X, p.Classes = append(p.X, vector), append(p.Classes, slices.Index(plain.Classes, train[i].Label))
		}
	}
	p.Sums = kernel.Stored(must(kernel.Whole(b.ctx, kernel.L1, p.X, nil)))
	queries := b.encoded(plain, test)
	score := func(c *pska.Classifier) string {
		v := *plain.Vectors
		v.Classifier = c
		truth, predicted, scores := make([]int, len(test)), make([]int, len(test)), make([][]float32, len(test))
		for i, answer := range must(v.Classify(b.ctx, queries)) {
			truth[i], predicted[i], scores[i] = slices.Index(plain.Classes, test[i].Label), answer.Class, answer.Scores
			if answer.Scores == nil {
				predicted[i] = metrics.Unscored
			}
		}
		s := metrics.Summarise(p.Count, truth, predicted, scores)
		return fmt.Sprintf("%.4f / %.4f", s.Accuracy, s.MeanAveragePrecision)
	}

	header("`--sparsity`", "values with z < 1", "with z < ½", "`margin --shared --lambda 1`: accuracy / mAP", "`selection` of as many")
	row("none | 0 | 0 | %s | %[1]s", score(plain.Vectors.Classifier))
	for _, sparsity := range []float64{0.02, 0.1, 0.2, 0.3} {
		o := pska.Options{Gamma: plain.Settings.Gamma, Cost: plain.Settings.Cost, Lambda: 1, Shared: true, Sparsity: sparsity}
		margin := must(pska.Train(b.ctx, p, o))
		z, selection := margin.Reliabilities(p).Data, ""
		all := len(z)
		if o.Sparsity = float64(len(slices.DeleteFunc(z, func(z float32) bool { return z >= 0.5 }))) / float64(all); o.Sparsity > 0 {
			selection = score(must(pska.Learn(b.ctx, string(model.Selection), p, o)).Classifier(p))
		}
		row("%g | %.1f%% | %.1f%% | %s | %s", sparsity, 100*margin.Sparsity, 100*o.Sparsity, score(margin.Classifier(p)), selection)
	}
}

// encoded returns the rows' vectors, which training left in the shared cache. That of a bad clip is nil.
func (b *bench) encoded(m *model.Model, rows []dataset.Row) [][]float32 {
	inputs, o := make([]extract.File, len(rows)), stage.Options{Cache: b.sharedCache()}
	for i, r := range rows {
		inputs[i] = extract.File{Path: r.Path, Clips: []extract.Clip{{ID: i, Range: r.Range}}}
	}
	pipeline, s := beam.NewPipelineWithRoot()
	key := must(extract.Prepare(b.ctx, o.Cache, m.Vectors.Encoding))
	features := stage.Collect[extract.Features](s, o.Cache, extract.Encode(s, o, key, beam.CreateList(s, inputs)))
	check(runner.Options{Runner: runner.Direct}.Run(b.ctx, pipeline))
	vectors := make([][]float32, len(rows))
	for _, f := range must(features(b.ctx)) {
		if f.Fault == "" {
			vectors[f.ID] = must(store.Load[matrix.Dense](b.ctx, o.Cache, store.Key(f.Key))).Data
		}
	}
	return vectors
}
