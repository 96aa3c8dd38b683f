//go:build unix

package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"example.com/kinema/learn/kernel"
	"example.com/kinema/pipelines/runner"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/kernels"
)

func init() {
	measure("speed/cores", twoCores)
	measure("part/cores", stageWalls)
}

// twoCores holds a process, and the ffmpegs that it starts, to one core and then to two. It needs Linux's taskset.
func twoCores(b *bench) {
	b.kernelModel()
	walls := func(cores string) []string {
		out := b.command("taskset", "-c", cores, must(os.Executable()), "-kinema", b.kinema, "-inputs", b.inputs, "^part/cores$").out
		return strings.Split(strings.TrimSpace(out[strings.LastIndex(out, "\n\n"):]), "\n")
	}
	one, two := walls("0"), walls("0,1")
	header("transform, from an empty cache", "wall s on one core", "on two", "speed-up")
	for i := range one {
		work, slow, _ := strings.Cut(one[i], "\t")
		_, quick, _ := strings.Cut(two[i], "\t")
		row("%s | %s | %s | %.2f×", work, slow, quick, must(strconv.ParseFloat(slow, 64))/must(strconv.ParseFloat(quick, 64)))
	}
}

// stageWalls prints the wall time of each transform. The runner is direct: on one core, prism
// spends a tenth of a second in each job waiting for itself, which would flatter the ratio.
func stageWalls(b *bench) {
	show := func(work string, runs int, run func(cache string) cost) {
		fmt.Printf("%s\t%.3f\n", work, median(runs, func() cost { return run(b.fresh()) }).wall)
	}
	show("`extract.Motion`, Weizmann", 5, func(cache string) cost {
		_, c := job[extract.Features](b, runner.Direct, cache, filesOf(b.path("weizmann", "split1.csv")), extract.Motion)
		return c
	})
	show("`extract.Encode`, 210 J-HMDB clips", 1, func(cache string) cost {
		return b.encodeJob(runner.Direct, cache, b.kernelModel(), b.manifest(subset(b.path("jhmdb", "split1.csv"), 21, 210)))
	})
	x := b.kernelRows(3000, 8000).x
	for _, d := range []kernel.Distance{kernel.L1, kernel.Chi2} {
		show(fmt.Sprintf("`kernels.Compute`, %s, %s", d, shapeOf(x)), 5, func(cache string) cost {
			m := kernels.Matrix{Distance: d, X: must(kernels.PutMatrix(b.ctx, cache, x))}
			_, c := job[kernels.Stored](b, runner.Direct, cache, m.Blocks(), kernels.Compute)
			return c
		})
	}
}
