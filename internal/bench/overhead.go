//go:build unix

package main

import (
	"bytes"
	"regexp"
	"runtime"
	"runtime/pprof"

	"github.com/google/pprof/profile"

	"example.com/kinema/model"
	"example.com/kinema/pipelines"
)

func init() { measure("speed/overhead", overhead) }

var (
	ofWork     = regexp.MustCompile(`^example\.com/kinema/(features|learn|model|internal/report)`)
	ofOverhead = regexp.MustCompile(`^(github\.com/apache/beam|google\.golang\.org|encoding/gob|example\.com/kinema/(transforms/stage|internal/store|pipelines/runner))`)
)

// overhead profiles one training on J-HMDB. Two runs, with and without Beam, would differ by more than Beam costs.
// The cores' idle time is added, as if all of it were spent waiting for Beam or the store.
func overhead(b *bench) {
	var recorded bytes.Buffer
	request := pipelines.Training{Data: pipelines.Data{Location: b.path("jhmdb", "split1.csv")}, Settings: model.Settings{Method: model.SVM}, Out: b.fresh()}
	check(pprof.StartCPUProfile(&recorded))
	whole := timed(func() { must(pipelines.Train(b.ctx, request, pipelines.Execution{Cache: b.fresh()})) })
	pprof.StopCPUProfile()

	var added float64
	for _, sample := range must(profile.Parse(&recorded)).Sample {
		if isOverhead(sample) {
			added += float64(sample.Value[1]) / 1e9
		}
	}
	idle := whole.wall*float64(runtime.NumCPU()) - whole.cpu
	header("J-HMDB split 1", "seconds of a core", "added to the rest")
	row("the rest: ffmpeg, features, learning and the report | %.1f |", whole.cpu-added)
	row("in Beam and the store | %.2f | %.1f%%", added, 100*added/(whole.cpu-added))
	row("that, and all idle time | %.2f | %.1f%%", added+idle, 100*(added+idle)/(whole.cpu-added))
}

// isOverhead goes by the innermost function on the stack that is of either kind.
func isOverhead(sample *profile.Sample) bool {
	for _, location := range sample.Location {
		for _, line := range location.Line {
			if name := line.Function.Name; ofWork.MatchString(name) || ofOverhead.MatchString(name) {
				return ofOverhead.MatchString(name)
			}
		}
	}
	return false
}
