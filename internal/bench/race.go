//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"

	"example.com/kinema/internal/simd"
)

// topics holds the functions that make inputs and call [bench.race].
var topics = map[string]func(*bench){}

// enter registers a topic of the speed table, which "speed/" and its name picks.
func enter(name string, races func(*bench)) { topics["speed/"+name] = races }

// A race is one row of the speed table.
type race struct {
	// work names what is timed and through which interface, and input what it is given.
	work, input string
	// ours does the work once.
	ours func() cost
	// theirs returns the CPU seconds of the peer, if there is one. It is called after ours, and panics if our result is the worse.
	peer   string
	theirs func() float64
	// operations counts the float32 operations that a hot loop's work needs, for its share of the peak.
	operations float64
	// slow leaves the race out on plain Go, where it would take minutes.
	slow bool
}

// A result is a race on one instruction set.
type result struct {
	Work, Input, Peer                   string
	Ours, Theirs, Operations, Megabytes float64
}

// raceSeconds is how long a race is repeated for, and mostRuns how often at most. Its time is the median.
const raceSeconds, mostRuns = 0.5, 9

// race times ours and, on the best instruction set, the peer.
func (b *bench) race(r race) {
	if !b.rows.MatchString(r.work + " " + r.input) {
		return
	}
	line := result{Work: r.work, Input: r.input, Peer: r.peer, Operations: r.operations}
	if !r.slow || simd.Name() != "go" || b.withPeers {
		var runs []cost
		for total := 0.0; total < raceSeconds && len(runs) < mostRuns; total += runs[len(runs)-1].wall {
			runs = append(runs, r.ours())
		}
		line.Ours, line.Megabytes = middle(runs).cpu, middle(runs).megabytes
	}
	if r.theirs != nil && b.withPeers {
		line.Theirs = r.theirs()
	}
	check(json.NewEncoder(os.Stdout).Encode(line))
}

// An instructionSet is one that this CPU has, with the GODEBUG that holds a process and its children to it.
type instructionSet struct{ name, setting string }

func instructionSets() []instructionSet {
	lesser := []instructionSet{{"avx512", ""}, {"avx2", "cpu.avx512f=off"}, {"go", "cpu.avx512f=off,cpu.avx2=off"}}
	if at := slices.IndexFunc(lesser, func(s instructionSet) bool { return s.name == simd.Name() }); at >= 0 && runtime.GOARCH == "amd64" {
		return lesser[at:]
	}
	return []instructionSet{{name: simd.Name()}}
}

// heat runs a topic in a process of its own, since the instruction set is chosen at start-up.
func (b *bench) heat(topic string, set instructionSet, withPeers bool) (results []result) {
	command := exec.CommandContext(b.ctx, must(os.Executable()), "-kinema", b.kinema, "-python", b.python,
		"-inputs", b.inputs, "-rows", b.rows.String(), "-heat", topic, fmt.Sprint("-peers=", withPeers))
	command.Env, command.Stderr = append(os.Environ(), "GODEBUG="+set.setting), os.Stderr
	for line := range bytes.Lines(must(command.Output())) {
		var r result
		check(json.Unmarshal(line, &r))
		results = append(results, r)
	}
	return results
}

// speedTable prints the topics' races, on the first count instruction sets. The peers always run at their best.
func (b *bench) speedTable(names []string, count int) {
	sets := instructionSets()
	sets = sets[:min(count, len(sets))]
	best := peak()
	fmt.Printf("\n## speed\n\nTimes are CPU seconds. One core's peak is %.0f GFLOP/s.\n\n", best/1e9)
	columns := []string{"work", "input", "ours", "of the peak", "peak MB", "peer", "its time", "ratio"}
	for _, set := range sets[1:] {
		columns = append(columns, set.name)
	}
	header(columns...)
	for _, name := range names {
		heats := make([][]result, len(sets))
		for i, set := range sets {
			heats[i] = b.heat(name, set, i == 0)
		}
		for i, r := range heats[0] {
			cells := []string{
				r.Work, r.Input, figure(r.Ours, ""), figure(100*r.Operations/r.Ours/best, "%"), figure(r.Megabytes, ""),
				r.Peer, figure(r.Theirs, ""), figure(r.Theirs/r.Ours, "×"),
			}
			for _, lesser := range heats[1:] {
				if r.Theirs > 0 && lesser[i].Ours > 0 {
					cells = append(cells, figure(r.Theirs/lesser[i].Ours, "×"))
				} else {
					cells = append(cells, figure(lesser[i].Ours, ""))
				}
			}
			row("%s", strings.Join(cells, " | "))
		}
	}
}

// figure writes a value to two or three digits, and zero as nothing.
func figure(value float64, unit string) string {
	if value == 0 {
		return ""
	}
	decimals := 0
	for limit := 10.0; value < limit; limit /= 10 {
		decimals++
	}
	if unit != "%" && value >= 1 && value < 2 {
		decimals++
	}
	return fmt.Sprintf("%.*f%s", decimals, value, unit)
}
