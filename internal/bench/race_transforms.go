//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/synth"
	"example.com/kinema/model"
	"example.com/kinema/pipelines/runner"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/predict"
	"example.com/kinema/transforms/stage"
)

func init() {
	enter("transforms", transformRaces)
	enter("labels", labelRaces)
}

// job runs one transform, as a user's own pipeline would.
func job[Out, In any](b *bench, on runner.Name, cache string, inputs []In, apply func(beam.Scope, stage.Options, beam.PCollection) beam.PCollection) (outputs []Out, c cost) {
	c = timed(func() {
		p, s := beam.NewPipelineWithRoot()
		collected := stage.Collect[Out](s, cache, apply(s, stage.Options{Cache: cache}, beam.CreateList(s, inputs)))
		check(runner.Options{Runner: on}.Run(b.ctx, p))
		outputs = must(collected(b.ctx))
	})
	if len(outputs) != len(inputs) {
		panic(fmt.Sprint(len(outputs), " outputs for ", len(inputs), " inputs"))
	}
	return outputs, c
}

func filesOf(manifest string) (list []extract.File) {
	for id, row := range must(dataset.Load(manifest, dataset.Options{})).Rows {
		list = append(list, extract.File{Path: row.Path, Clips: []extract.Clip{{ID: id}}})
	}
	return list
}

// encodeJob times the encoding of a manifest's clips with a run's vocabulary.
func (b *bench) encodeJob(on runner.Name, cache, run, manifest string) cost {
	key := must(extract.Prepare(b.ctx, cache, must(model.Load(run)).Vectors.Encoding))
	_, c := job[extract.Features](b, on, cache, filesOf(manifest), func(s beam.Scope, o stage.Options, in beam.PCollection) beam.PCollection {
		return extract.Encode(s, o, key, in)
	})
	return c
}

func transformRaces(b *bench) {
	for _, set := range clipSets {
		motion := func(cache string) ([]extract.Features, cost) {
			return job[extract.Features](b, runner.Prism, cache, filesOf(b.clips(set)), extract.Motion)
		}
		b.race(race{work: "`extract.Motion`", input: set.String(), ours: func() cost {
			_, c := motion(b.fresh())
			return c
		}})
		b.race(race{work: "`extract.Encode`", input: set.String(), slow: set != clipSets[0], ours: func() cost {
			return b.encodeJob(runner.Prism, b.fresh(), b.runOn(set, "svm"), b.clips(set))
		}})
		b.race(race{work: "`predict.Features`", input: set.String(), ours: func() cost {
			cache := b.shared("motion "+set.String(), func(string) {})
			features, _ := motion(cache)
			key := must(predict.Prepare(b.ctx, cache, must(model.Load(b.runOn(set, "mmhcrf")))))
			_, c := job[predict.Results](b, runner.Prism, cache, features, func(s beam.Scope, o stage.Options, in beam.PCollection) beam.PCollection {
				return predict.Features(s, o, key, in)
			})
			return c
		}})
	}
}

// labelRaces reads manifests of ranges, a hundred to a file, and divides them.
func labelRaces(b *bench) {
	for _, c := range []struct{ rows, classes int }{{100, 2}, {50_000, 100}} {
		b.race(race{work: "`dataset.Load`, `Folds`", input: fmt.Sprintf("%s ranges, %d classes", thousands(c.rows), c.classes), ours: func() cost {
			var text strings.Builder
			text.WriteString("path,label,start,end\n")
			for i := range c.rows {
				fmt.Fprintf(&text, "%d.mp4,class %d,%d.5,%d.25\n", i/100, i*7%c.classes, 2*(i%100), 2*(i%100)+2)
			}
			manifest := filepath.Join(b.fresh(), "labels.csv")
			check(os.WriteFile(manifest, []byte(text.String()), 0o600))
			return timed(func() { dataset.Folds(must(dataset.Load(manifest, dataset.Options{})).Rows, 4, 0) })
		}})
	}
	for _, size := range [][2]int{{202, 150}, {1278, 718}} {
		b.race(race{work: "`synth.Clip.Frames`", input: fmt.Sprintf("2 s at %d×%d", size[0], size[1]), ours: func() cost {
			return timed(func() {
				for _, err := range (synth.Clip{W: size[0], H: size[1]}).Frames() {
					check(err)
				}
			})
		}})
	}
}
