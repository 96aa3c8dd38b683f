//go:build unix

package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/encode"
	"example.com/kinema/internal/meter"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/model"
	"example.com/kinema/pipelines"
	"example.com/kinema/pipelines/runner"
)

func init() { measure("speed/sizing", sizing) }

// The cluster that the estimate is for. Its machines are of Dataflow's default type, with cores as fast as these.
const (
	targetClips, targetWorkers = 100000, 100
	workerCores, workerBytes   = 4, 16e9
)

// outside is what no stage covers: reading the manifest, identifying clips, and writing the run's folder.
const outside = "outside the stages"

// usage is what one stage took, or a reading of the running totals.
type usage struct {
	name                string
	cpu, wall, central  float64 // seconds
	beam, read, written float64 // bytes
	held                float64 // bytes of memory in use at its end
	steps               float64
}

// A gauge is a monitor that charges what the process uses to the current stage.
type gauge struct {
	stages  []*usage
	current *usage
	last    usage
	steps   atomic.Int64
}

func reading() usage {
	return usage{
		cpu: spent(), wall: float64(time.Now().UnixNano()) / 1e9, central: float64(meter.Central.Load()) / 1e9,
		beam: float64(meter.Beam.Load()), read: float64(meter.Read.Load()), written: float64(meter.Written.Load()),
	}
}

func (g *gauge) turnTo(name string) {
	if now, u := reading(), g.current; u != nil {
		u.cpu, u.wall, u.central = u.cpu+now.cpu-g.last.cpu, u.wall+now.wall-g.last.wall, u.central+now.central-g.last.central
		u.beam, u.read, u.written = u.beam+now.beam-g.last.beam, u.read+now.read-g.last.read, u.written+now.written-g.last.written
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		u.held, u.steps = float64(memory.HeapAlloc), float64(g.steps.Swap(0))
	}
	if g.current = g.stage(name); g.current == nil {
		g.current = &usage{name: name}
		g.stages = append(g.stages, g.current)
	}
	g.last = reading()
}

func (g *gauge) stage(name string) *usage {
	if i := slices.IndexFunc(g.stages, func(u *usage) bool { return u.name == name }); i >= 0 {
		return g.stages[i]
	}
	return nil
}

func (g *gauge) Begin(stage, _ string, _ int) { g.turnTo(stage) }
func (g *gauge) End(string)                   { g.turnTo(outside) }
func (g *gauge) Advance()                     { g.steps.Add(1) }
func (g *gauge) Status(string)                {}
func (g *gauge) Note(string)                  {}
func (g *gauge) Warn(string)                  {}

func (b *bench) gauged(rows []dataset.Row, s model.Settings) *gauge {
	g, training := new(gauge), pipelines.Training{Data: pipelines.Data{Location: b.manifest(rows)}, Settings: s, Out: b.fresh()}
	g.turnTo(outside)
	must(pipelines.Train(b.ctx, training, pipelines.Execution{Cache: b.fresh(), Monitor: g}))
	g.turnTo(outside)
	return g
}

func bytesOf(n float64) string {
	if n <= 0 {
		return "-"
	}
	return humanize.Bytes(uint64(n))
}

// pairSeconds returns the least CPU time for one value of a linear kernel, between vectors of so many bytes.
func pairSeconds(bytes float64) float64 {
	const rows = 256
	x := matrix.New(rows, int(bytes/4))
	for i := range x.Data {
		x.Data[i] = 1
	}
	views := x.RowViews()
	return timed(func() { kernel.Block(matrix.New(rows, rows), kernel.Linear, views, views, nil, nil) }).cpu / (rows * rows)
}

func timeOf(seconds float64) string { return (time.Duration(seconds) * time.Second).String() }

func sizing(b *bench) {
	for _, family := range []struct {
		name     string
		data     string
		clips    int
		settings model.Settings
	}{
		{"Part family, Weizmann", b.path("weizmann", "split1.csv"), 80, model.Settings{Method: model.MMHCRF}},
		{"Kernel family with Fisher vectors, J-HMDB", b.path("jhmdb", "split1.csv"), 200, model.Settings{Method: model.SVM, KernelSettings: model.KernelSettings{Encoding: encode.Fisher}}},
	} {
		const classes = 9
		fmt.Printf("%s:\n\n", family.name)
		header("stage", "clips", "CPU, s", "wall, s", "of which central", "through Beam", "store: read", "written", "memory held")
		var runs [2]*gauge
		sizes := [2]int{family.clips / 10, family.clips}
		for i, clips := range sizes {
			runs[i] = b.gauged(subset(family.data, classes, clips), family.settings)
			for _, u := range runs[i].stages {
				row("%s | %d | %.2f | %.2f | %.2f | %s | %s | %s | %s", u.name, clips, u.cpu, u.wall, u.central,
					bytesOf(u.beam), bytesOf(u.read), bytesOf(u.written), bytesOf(u.held))
			}
		}
		estimate(runs[0], runs[1], float64(sizes[0]), float64(sizes[1]))
	}
}

// estimate scales the larger run up to the target. It leaves out the start of jobs and the wait for storage.
func estimate(small, large *gauge, few, many float64) {
	fmt.Printf("\nESTIMATE for %d such clips on %d workers with %d cores and %s each:\n\n", targetClips, targetWorkers, workerCores, bytesOf(workerBytes))
	header("stage", "runs on", "time", "through Beam", "through the store", "memory of one machine")
	shards := float64(runner.Options{Runner: runner.Dataflow, Cluster: runner.Cluster{Workers: targetWorkers}}.Shards())
	const cores = targetWorkers * workerCores
	var vectorBytes float64
	if u := large.stage("encode"); u != nil {
		vectorBytes = u.written / many
	}
	var all []usage
	for _, u := range large.stages {
		scale, place := targetClips/many, "all workers"
		e := usage{name: u.name, wall: u.cpu * scale / cores, beam: u.beam * scale, read: (u.read + u.written) * scale}
		perClip := (u.held - cmp.Or(small.stage(u.name), u).held) / (many - few)
		switch u.name {
		case "kernel":
			continue // so many rows are too many for stored blocks
		case "sample", "vocabulary":
			place, e = "a bounded sample", usage{name: u.name, wall: u.wall, beam: u.beam, read: u.read + u.written, held: u.held}
		case "cross-validation":
			const most = 2048 // rows that it uses
			growth := most / many
			place, e = "a bounded sample", usage{name: u.name, wall: u.wall * growth * growth, beam: u.beam * growth, read: u.written * growth, held: most * vectorBytes}
		case outside, "report":
			place, e.wall = "the driver, at worst", u.wall*scale
		case "root filter", "parts":
			// The number of rounds is taken to stay the same. Every shard reads each round's checkpoint.
			place, e.held, e.read = "all workers, then one, in each round", perClip*targetClips, e.read+u.written*scale*shards
			e.wall = u.central*scale + u.cpu*(1-u.central/u.wall)*scale/cores
		case "svm":
			// The solver holds every vector, and computes each of the kernel's rows at least once.
			place, e.held = "one worker; the driver then holds as much", targetClips*vectorBytes
			e.wall, e.read = targetClips*targetClips*pairSeconds(vectorBytes)/workerCores, 2*e.held
		case "score":
			if vectorBytes > 0 { // a tenth of the clips meet every support vector, of which each worker reads a copy
				e.held = targetClips * vectorBytes
				e.wall, e.read = targetClips/10*targetClips*pairSeconds(vectorBytes)/cores, targetWorkers*e.held
			}
		}
		all = append(all, e)
		row("%s | %s | %s | %s | %s | %s", e.name, place, timeOf(e.wall), bytesOf(e.beam), bytesOf(e.read), bytesOf(e.held))
	}
	largest := slices.MaxFunc(all, func(a, b usage) int { return cmp.Compare(a.held, b.held) })
	slowest := slices.MaxFunc(all, func(a, b usage) int { return cmp.Compare(a.wall, b.wall) })
	if largest.held > workerBytes {
		fmt.Printf("\nFirst bottleneck: the central solver's memory in %q, which fills a worker at about %s clips. Then the time of %q.\n\n",
			largest.name, humanize.SIWithDigits(targetClips*workerBytes/largest.held, 0, ""), slowest.name)
	} else {
		fmt.Printf("\nFirst bottleneck: the time of %q.\n\n", slowest.name)
	}
}
