//go:build unix

package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/synth"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/files/filestest"
	"example.com/kinema/internal/flinktest"
	"example.com/kinema/model"
)

func init() {
	measure("accuracy/flink-same", flinkAgrees)
	measure("accuracy/flink-killed-workers", func(b *bench) { b.flinkSurvives((*flinktest.Cluster).KillWorkers) })
	measure("accuracy/flink-killed-taskmanager", func(b *bench) { b.flinkSurvives((*flinktest.Cluster).KillTaskManager) })
}

// A rig is a fake bucket and a Flink cluster. It stands in for the test that their packages expect.
type rig struct {
	testing.TB
	bench    *bench
	cleanups []func()
	bucket   string
	proxy    *filestest.Proxy
	cluster  *flinktest.Cluster
	stores   int
}

func (r *rig) Helper()                           {}
func (r *rig) Context() context.Context          { return r.bench.ctx }
func (r *rig) TempDir() string                   { return r.bench.fresh() }
func (r *rig) Cleanup(f func())                  { r.cleanups = append(r.cleanups, f) }
func (r *rig) Fatal(args ...any)                 { panic(fmt.Sprint(args...)) }
func (r *rig) Errorf(format string, args ...any) { log.Printf(format, args...) }

func (r *rig) Setenv(name, value string) {
	old := os.Getenv(name)
	check(os.Setenv(name, value))
	r.Cleanup(func() { check(os.Setenv(name, old)) })
}

func (b *bench) withRig(f func(*rig)) {
	r := &rig{bench: b}
	defer func() {
		for _, cleanup := range slices.Backward(r.cleanups) {
			cleanup()
		}
	}()
	r.bucket = filestest.Bucket(r)
	r.proxy = filestest.NewProxy(r)
	r.cluster = flinktest.Start(r, "launch/deploy/flink/cluster")
	f(r)
}

// upload copies rows' clips to the bucket, and returns a manifest of the copies.
func (r *rig) upload(rows []dataset.Row) string {
	rows = slices.Clone(rows)
	for i, row := range rows {
		rows[i].Path = filestest.Plant(r, files.Join(r.bucket, "clips", row.Name), string(must(os.ReadFile(row.Path))))
	}
	return r.bench.manifest(rows)
}

// train repeats one command, which starts from an empty store, until it succeeds. It returns the model's digest.
func (r *rig) train(data string, flags ...string) (digest string, calls int) {
	const mostCalls = 3
	r.stores++
	run := r.bench.fresh()
	args := append([]string{"train", data, "--out", run, "--cache", files.Join(r.bucket, fmt.Sprint("cache", r.stores))}, flags...)
	for calls = 1; ; calls++ {
		out, err := exec.CommandContext(r.bench.ctx, r.bench.kinema, args...).CombinedOutput()
		if err == nil {
			return must(model.Load(run)).Digest(), calls
		} else if calls == mostCalls {
			r.Fatal(err, "\n", string(out))
		}
	}
}

// workerSeconds waits for the workers to end, and returns the CPU time of each TaskManager's so far.
func (r *rig) workerSeconds() (a, b float64) {
	for len(r.cluster.Workers()) > 0 {
		time.Sleep(time.Second)
	}
	return r.cluster.WorkerSeconds(flinktest.TaskManagers[0]), r.cluster.WorkerSeconds(flinktest.TaskManagers[1])
}

func flinkAgrees(b *bench) {
	header("data", "flags", "prism's SHA-256", "Flink's", "jobs", "each TaskManager's share of the workers' CPU")
	b.withRig(func(r *rig) {
		for _, c := range []struct {
			name, flags string
			rows        []dataset.Row
		}{
			{"Weizmann split 1", "--method mmhcrf", must(dataset.Load(b.path("weizmann", "split1.csv"), dataset.Options{})).Rows},
			{"J-HMDB, 40 clips of 4 classes", "--method pska --adaptation margin", subset(b.path("jhmdb", "split1.csv"), 4, 40)},
		} {
			data, flags, jobs := r.upload(c.rows), strings.Fields(c.flags), len(r.cluster.Jobs())
			prism, _ := r.train(data, flags...)
			first, second := r.workerSeconds()
			flink, _ := r.train(data, append(flags, r.cluster.Flags()...)...)
			one, two := r.workerSeconds()
			share := (one - first) / (one - first + two - second)
			row("%s | `%s` | %.12s | %.12s | %d | %.0f%%, %.0f%%", c.name, c.flags, prism, flink, len(r.cluster.Jobs())-jobs, 100*share, 100-100*share)
		}
	})
}

// flinkSurvives strikes once in every job of a training, while a worker is in the middle of it.
func (b *bench) flinkSurvives(strike func(*flinktest.Cluster)) {
	header("synthetic clips, with", "jobs that were lost and sent again", "calls", "prism's SHA-256", "Flink's")
	b.withRig(func(r *rig) {
		data := r.upload(must(dataset.Load(must(synth.WriteSet(b.ctx, filepath.Join(b.fresh(), "clips"), 3, 1)), dataset.Options{})).Rows)
		for _, method := range []string{"--method mmhcrf", "--method pska --adaptation margin --distance l1 --gamma 0.1 --cost 8 --lambda 0.1"} {
			flags := strings.Fields(method)
			prism, _ := r.train(data, flags...)
			before := len(r.cluster.Jobs())
			r.proxy.Inject(r.cluster.InEachJob(func() { strike(r.cluster) }))
			flink, calls := r.train(data, append(flags, r.cluster.Flags()...)...)
			r.proxy.Inject(filestest.Always(filestest.None))
			jobs := r.cluster.Jobs()[before:]
			var hit []string
			for _, job := range jobs {
				if job.State == "FAILED" {
					hit = append(hit, job.Transform)
				}
			}
			row("`%s` | %d of %d: %s | %d | %.12s | %.12s", method,
				len(hit), len(jobs)-len(hit), strings.Join(slices.Compact(hit), ", "), calls, prism, flink)
		}
	})
}
