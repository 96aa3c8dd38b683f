//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/pska"
	"example.com/kinema/learn/svm"
	"example.com/kinema/pipelines"
	"example.com/kinema/transforms/kernels"
	"example.com/kinema/transforms/solve"
)

func init() {
	enter("svm", func(b *bench) {
		for _, shape := range []blobs{{100, 19, 2, 0}, {50_000, 19, 2, 0}, {8000, 37, 100, 0}, {4000, 1501, 3, 0.04}} {
			b.svmRaces(shape)
		}
	})
	enter("selection", selectionRaces)
	enter("solve", solveRaces)
}

// blobs is the shape of a synthetic table of overlapping classes. Unless density is 0, only that share of its values are not.
type blobs struct {
	rows, cols, classes int
	density             float64
}

func (s blobs) String() string {
	text := fmt.Sprintf("%s × %s, %d classes", thousands(s.rows), thousands(s.cols), s.classes)
	if s.density > 0 {
		text += fmt.Sprintf(", %g%% not zero", 100*s.density)
	}
	return text
}

// sample is some rows of a table, and their classes.
type sample struct {
	x matrix.Dense
	y []int
}

// draw returns training rows, and test rows. Their values have four digits, so that text holds them exactly.
func (s blobs) draw(tests int) (train, test sample) {
	random, centres := rand.New(rand.NewPCG(7, uint64(s.cols))), matrix.New(s.classes, s.cols)
	// More classes, and sparse rows, need their centres further apart for the same accuracy.
	apart, floor := 2.4+0.4*math.Log(float64(s.classes)), math.Inf(-1)
	if s.density > 0 {
		apart, floor = 2.5*apart, math.Sqrt2*math.Erfcinv(2*s.density)
	}
	for i := range centres.Data {
		centres.Data[i] = float32(random.NormFloat64() * apart / math.Sqrt(float64(s.cols)))
	}
	some := func(rows int) sample {
		drawn := sample{matrix.New(rows, s.cols), make([]int, rows)}
		for i, row := range drawn.x.RowViews() {
			drawn.y[i] = i % s.classes
			for j, centre := range centres.Row(drawn.y[i]) {
				if v := float64(centre) + random.NormFloat64(); v > floor {
					row[j] = float32(math.Round(1000*v) / 1000)
				}
			}
		}
		return drawn
	}
	return some(s.rows), some(tests)
}

func (s sample) labels() []float32 {
	labels := make([]float32, len(s.y))
	for i, class := range s.y {
		labels[i] = float32(class)
	}
	return labels
}

// text writes the sample as LIBSVM text or as CSV, and returns the file's path.
func (b *bench) text(s sample, csv bool) string {
	var text []byte
	if csv {
		text = append(text, "label"...)
		for j := range s.x.Cols {
			text = fmt.Appendf(text, ",x%d", j)
		}
		text = append(text, '\n')
	}
	for i, row := range s.x.RowViews() {
		text = strconv.AppendInt(text, int64(s.y[i]), 10)
		for j, v := range row {
			if csv {
				text = fmt.Appendf(text, ",%g", v)
			} else if v != 0 {
				text = fmt.Appendf(text, " %d:%g", j+1, v)
			}
		}
		text = append(text, '\n')
	}
	path := filepath.Join(b.fresh(), "table")
	check(os.WriteFile(path, text, 0o600))
	return path
}

// asAccurate panics if ours is lower by more than chance explains on so many rows: the largest standard error of a share.
func asAccurate(ours, theirs float64, rows int) {
	if theirs-ours > 0.5/math.Sqrt(float64(rows)) {
		panic(fmt.Sprintf("our accuracy is %.4f, and the peer's %.4f", ours, theirs))
	}
}

// svmRaces use LIBSVM's default C and γ.
func (b *bench) svmRaces(shape blobs) {
	train, test := shape.draw(5000)
	gamma, input := 1/float64(shape.cols), shape.String()
	trainFile, testFile := b.text(train, false), b.text(test, false)
	var peer struct{ Training, Prediction, Accuracy float64 }
	libsvm := sync.OnceFunc(func() {
		check(json.Unmarshal([]byte(b.command(b.python, filepath.Join("internal", "bench", "peers", "svm.py"), trainFile, testFile, fmt.Sprint(gamma)).out), &peer))
	})
	accuracy := func(class func(row int) int) float64 {
		right := 0
		for i, y := range test.y {
			if class(i) == y {
				right++
			}
		}
		return float64(right) / float64(len(test.y))
	}
	against := func(seconds *float64, ours func() float64) func() float64 {
		return func() float64 {
			libsvm()
			asAccurate(ours(), peer.Accuracy, len(test.y))
			return *seconds
		}
	}

	fit := func() *pska.Classifier {
		x := train.x.RowViews()
		solver := svm.NewSolver(kernel.Values(kernel.OnDemand(kernel.L2, x, nil), kernel.L2, gamma), libsvmCacheMB<<20)
		return pska.Plain(kernel.L2, gamma, x, must(solver.OneVsAll(b.ctx, train.y, shape.classes, nil, svm.Options{})))
	}
	classifier, queries := sync.OnceValue(fit), test.x.RowViews()
	ofPackage := func() float64 {
		decisions := must(classifier().Decide(b.ctx, queries))
		return accuracy(func(i int) int { return matrix.Argmax(decisions.Row(i)) })
	}
	b.race(race{work: "`svm`, training", input: input, peer: "LIBSVM", theirs: against(&peer.Training, ofPackage), ours: func() cost {
		var c *pska.Classifier
		classifier = func() *pska.Classifier { return c }
		return timed(func() { c = fit() })
	}})
	b.race(race{work: "`pska`, prediction", input: input, peer: "LIBSVM", theirs: against(&peer.Prediction, ofPackage), ours: func() cost {
		c := classifier()
		return timed(func() { must(c.Decide(b.ctx, queries)) })
	}})

	// With no test rows, train would fit a second model for its estimate.
	few := b.text(sample{test.x.Slice(0, 2), test.y[:2]}, false)
	command := func() trained {
		return b.train(trainFile, b.fresh(), "--test", few, "--method", "svm", "--scale", "none", "--cost", "1", "--gamma", fmt.Sprint(gamma))
	}
	latest := sync.OnceValue(command)
	predict := func() outcome { return b.command(b.kinema, "predict", latest().run, testFile) }
	ofCommand := func() float64 {
		lines := strings.Split(predict().out, "\n")[1:]
		return accuracy(func(i int) int { return must(strconv.Atoi(strings.Split(lines[i], ",")[1])) })
	}
	b.race(race{work: "`kinema train`, C and γ given", input: input, peer: "LIBSVM", theirs: against(&peer.Training, ofCommand), ours: func() cost {
		t := command()
		latest = func() trained { return t }
		return t.cost
	}})
	b.race(race{work: "`kinema predict`, a table", input: input, peer: "LIBSVM", theirs: against(&peer.Prediction, ofCommand), ours: func() cost { return predict().cost }})
}

// selectionRaces give GridSearchCV the candidates that train chose to try, on as many folds and rows.
func selectionRaces(b *bench) {
	for _, shape := range []blobs{{100, 19, 2, 0}, {3000, 61, 5, 0}, {1000, 37, 100, 0}} {
		train, test := shape.draw(2000)
		trainFile, testFile := b.text(train, false), b.text(test, false)
		var t trained
		b.race(race{work: "`kinema train`, model selection", input: shape.String(), peer: "`GridSearchCV`", ours: func() cost {
			t = b.train(trainFile, b.fresh(), "--test", testFile, "--method", "svm", "--scale", "none")
			return t.cost
		}, theirs: func() float64 {
			peer := b.peer("grid_search.py", trainFile, testFile, filepath.Join(t.run, pipelines.MetricsName))
			asAccurate(t.Accuracy, peer.Quality, min(shape.rows, len(test.y))) // the choice is only as sure as the training rows make it
			return peer.Seconds
		}})
	}
}

// solveRaces time an SVM as a problem of one's own pipeline, from rows in the cache.
func solveRaces(b *bench) {
	for _, shape := range []blobs{{100, 19, 2, 0}, {50_000, 19, 2, 0}} {
		train, _ := shape.draw(0)
		b.race(race{work: "`solve`, an SVM on Beam", input: shape.String(), ours: func() cost {
			cache := b.fresh()
			x := must(kernels.PutRows(b.ctx, cache, train.x.RowViews(), nil))
			trial := &solve.Trial{Sums: kernels.Plan(kernel.L2, x, shape.cols), Classes: train.y, Count: shape.classes, Costs: []float64{1}}
			trial.Settings.Gamma = 1 / float64(shape.cols)
			return timed(func() { must(pipelines.Solve(b.ctx, trial, pipelines.Execution{Cache: cache})) })
		}})
	}
}
