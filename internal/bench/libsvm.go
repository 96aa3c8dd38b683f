//go:build unix

package main

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strconv"

	"example.com/kinema/features/table"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/svm"
)

func init() { measure("accuracy/libsvm", libsvmObjectives) }

// libsvmObjectives solves the same binary problems here and in LIBSVM: each table, unscaled, with its first row's class against the rest.
func libsvmObjectives(b *bench) {
	header("table", "kernel", "C", "our objective", "LIBSVM's", "relative difference", "our solve, CPU s", "`svm-train`, CPU s")
	for _, problem := range []struct {
		name       string
		alsoLinear bool // without scaling, LIBSVM is too slow on the others
		costs      []float64
	}{
		{"heart_scale", true, []float64{1, 100}},
		{"svmguide1", false, []float64{1, 100}},
		{"svmguide3", true, []float64{1, 100}},
		{"dna.scale", true, []float64{1, 100}},
		{"a1a", true, []float64{1, 10}},
		{"a1a.t", false, []float64{1}},
	} {
		t := must(table.Load(b.path("tables", problem.name)))
		positive := make([]bool, len(t.Labels))
		for i, label := range t.Labels {
			positive[i] = label == t.Labels[0]
		}
		file, gamma := b.relabel(t.Source, positive), 1/float64(t.X.Cols)
		distances := []kernel.Distance{kernel.L2}
		if problem.alsoLinear {
			distances = append(distances, kernel.Linear)
		}
		for _, d := range distances {
			for _, c := range problem.costs {
				var ours svm.Solution
				spent := timed(func() {
					solver := svm.NewSolver(kernel.Values(kernel.OnDemand(d, t.X.RowViews(), nil), d, gamma), libsvmCacheMB<<20)
					ours = must(solver.Binary(b.ctx, positive, nil, nil, svm.Options{Cost: c}))
				})
				theirs, peer := b.svmTrain(file, d, c, gamma)
				row("%s | %s | %g | %.7g | %.7g | %.0e | %.3f | %.3f",
					problem.name, d, c, ours.Objective, theirs, math.Abs(ours.Objective/theirs-1), spent.cpu, peer.cpu)
			}
		}
	}
}

// libsvmCacheMB is the row cache that both solvers get.
const libsvmCacheMB = 256

// relabel copies a file of LIBSVM text with labels of ±1, and returns the copy's path.
func (b *bench) relabel(file string, positive []bool) string {
	var text []byte
	for i, line := range bytes.Split(bytes.TrimSpace(must(os.ReadFile(file))), []byte("\n")) {
		label := -1
		if positive[i] {
			label = 1
		}
		_, features, _ := bytes.Cut(line, []byte(" "))
		text = fmt.Appendf(text, "%d %s\n", label, features)
	}
	path := filepath.Join(b.fresh(), "table")
	check(os.WriteFile(path, text, 0o600))
	return path
}

// svmTrain returns the objective that LIBSVM reaches, and what that took.
func (b *bench) svmTrain(file string, d kernel.Distance, c, gamma float64) (float64, cost) {
	kind := map[kernel.Distance]string{kernel.Linear: "0", kernel.L2: "2"}[d]
	done := b.command("svm-train", "-t", kind, "-c", fmt.Sprint(c), "-g", fmt.Sprint(gamma), "-m", fmt.Sprint(libsvmCacheMB), file, file+".model")
	// LIBSVM minimises the objective's negative.
	return -must(strconv.ParseFloat(regexp.MustCompile(`obj = (\S+),`).FindStringSubmatch(done.out)[1], 64)), done.cost
}
