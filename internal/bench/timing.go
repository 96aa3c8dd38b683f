//go:build unix

package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"example.com/kinema/pipelines"
)

// cost is what a piece of work took. CPU includes child processes.
type cost struct {
	cpu, wall float64 // seconds
	megabytes float64 // the most that one process held; commands only
}

func seconds(u *syscall.Rusage) float64 {
	return time.Duration(u.Utime.Nano() + u.Stime.Nano()).Seconds()
}

// spent returns the CPU time of this process and its children so far.
func spent() float64 {
	var self, children syscall.Rusage
	check(cmp.Or(syscall.Getrusage(syscall.RUSAGE_SELF, &self), syscall.Getrusage(syscall.RUSAGE_CHILDREN, &children)))
	return seconds(&self) + seconds(&children)
}

// timed runs f in this process.
func timed(f func()) cost {
	runtime.GC()
	before, start := spent(), time.Now()
	f()
	return cost{cpu: spent() - before, wall: time.Since(start).Seconds()}
}

// median returns the middle of n runs by CPU time.
func median(n int, run func() cost) cost {
	runs := make([]cost, n)
	for i := range runs {
		runs[i] = run()
	}
	return middle(runs)
}

func middle(runs []cost) cost {
	slices.SortFunc(runs, func(a, b cost) int { return cmp.Compare(a.cpu, b.cpu) })
	return runs[(len(runs)-1)/2]
}

// outcome is a finished command.
type outcome struct {
	cost
	out, log string
}

func (b *bench) command(name string, args ...string) outcome {
	var out, log bytes.Buffer
	// GNU time measures the memory, since a child of this process would inherit its peak.
	peak := filepath.Join(b.scratch, "peak")
	command := exec.CommandContext(b.ctx, "time", append([]string{"-f", "%M", "-o", peak, name}, args...)...)
	command.Stdout, command.Stderr = &out, &log
	// Peers get one thread, and the kernels that OpenBLAS itself picks for this CPU.
	command.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "OPENBLAS_") }),
		"OPENBLAS_NUM_THREADS=1", "OMP_NUM_THREADS=1")
	start := time.Now()
	if err := command.Run(); err != nil {
		panic(fmt.Errorf("%s: %w\n%s", command, err, &log))
	}
	usage := command.ProcessState.SysUsage().(*syscall.Rusage)
	megabytes := must(strconv.ParseFloat(strings.TrimSpace(string(must(os.ReadFile(peak)))), 64)) / 1024
	return outcome{cost{seconds(usage), time.Since(start).Seconds(), megabytes}, out.String(), log.String()}
}

// trained is a finished 'kinema train'.
type trained struct {
	outcome
	pipelines.Metrics
	run string
}

func (b *bench) train(data, cache string, flags ...string) trained {
	t := trained{run: b.fresh()}
	t.outcome = b.command(b.kinema, append([]string{"train", data, "--out", t.run, "--cache", cache}, flags...)...)
	check(json.Unmarshal(must(os.ReadFile(filepath.Join(t.run, pipelines.MetricsName))), &t.Metrics))
	return t
}
