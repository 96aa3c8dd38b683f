//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/synth"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/model"
	"example.com/kinema/pipelines"
)

func init() {
	enter("commands", commandRaces)
	enter("predict", predictRaces)
}

// A clipSet is synthetic clips of one size. A quarter of its people are for testing.
type clipSet struct{ people, width, height int }

var clipSets = []clipSet{{4, 202, 150}, {20, 426, 238}}

func (s clipSet) String() string {
	return fmt.Sprintf("%d clips, %d×%d", s.people*len(synth.Actions), s.width, s.height)
}

// clips returns a set's manifest.
func (b *bench) clips(s clipSet) string {
	return filepath.Join(b.shared(s.String(), func(dir string) {
		lines := make([]string, s.people*len(synth.Actions))
		check(parallel.For(b.ctx, len(lines), func(i int) error {
			c := synth.Clip{Action: synth.Actions[i/s.people], Person: 100 + i%s.people, W: s.width, H: s.height}
			lines[i] = fmt.Sprintf("%d.mp4,%s,%d,%s\n", i, c.Action, c.Person, map[bool]string{false: "train", true: "test"}[c.Person%4 == 0])
			return c.Save(b.ctx, filepath.Join(dir, fmt.Sprint(i, ".mp4")))
		}))
		check(os.WriteFile(filepath.Join(dir, "clips.csv"), []byte("path,label,group,split\n"+strings.Join(lines, "")), 0o600))
	}), "clips.csv")
}

// run returns the folder of a run on some data.
func (b *bench) run(name string, data func() string, flags ...string) string {
	return b.shared(fmt.Sprint(name, flags), func(dir string) {
		b.command(b.kinema, append([]string{"train", data(), "--out", dir, "--cache", b.fresh()}, flags...)...)
	})
}

func (b *bench) runOn(s clipSet, method string) string {
	return b.run(s.String(), func() string { return b.clips(s) }, "--method", method)
}

func (b *bench) partModel() string {
	return b.run("weizmann", func() string { return b.path("weizmann", "split1.csv") }, "--method", "mmhcrf")
}

// kernelModel is linear, on Fisher vectors, and so as large from a few clips of every class as from all.
func (b *bench) kernelModel() string {
	return b.run("jhmdb", func() string { return b.manifest(subset(b.path("jhmdb", "split1.csv"), 21, 63)) }, "--method", "svm")
}

// call races the command, from an empty cache. The arguments are made only if the row is wanted.
func (b *bench) call(work string, input any, args func() []string) {
	b.race(race{work: "`kinema " + work + "`", input: fmt.Sprint(input), slow: strings.HasSuffix(work, "svm"), ours: func() cost {
		cache := b.fresh()
		defer func() { check(os.RemoveAll(cache)) }()
		return b.command(b.kinema, append(args(), "--cache", cache)...).cost
	}})
}

// commandRaces times the commands that have no peer.
func commandRaces(b *bench) {
	b.call("demo", "its own 42 clips", func() []string { return []string{"demo"} })
	for _, s := range clipSets {
		b.call("check", s, func() []string { return []string{"check", b.clips(s)} })
		for _, method := range []string{"mmhcrf", "svm"} {
			b.call("train --method "+method, s, func() []string { return []string{"train", b.clips(s), "--method", method, "--out", b.fresh()} })
		}
		b.race(race{work: "`pipelines.Train`, `mmhcrf`", input: s.String(), ours: func() cost {
			request := pipelines.Training{Data: pipelines.Data{Location: b.clips(s)}, Settings: model.Settings{Method: model.MMHCRF}, Out: b.fresh()}
			return timed(func() { must(pipelines.Train(b.ctx, request, pipelines.Execution{Cache: b.fresh()})) })
		}})
		b.call("evaluate", s, func() []string { return []string{"evaluate", b.runOn(s, "mmhcrf"), b.clips(s)} })
		b.call("reconstruct", s, func() []string {
			return []string{"reconstruct", b.runOn(s, "mmhcrf"), filepath.Join(filepath.Dir(b.clips(s)), "0.mp4"), "--out", filepath.Join(b.fresh(), "out.mp4")}
		})
		b.call("summarize", s, func() []string {
			return []string{"summarize", b.runOn(s, "mmhcrf"), "--class", "wave", "--out", b.fresh()}
		})
		b.storageRaces(s)
	}
}

// storageRaces times what is done with a registry and a cache that are there.
func (b *bench) storageRaces(s clipSet) {
	versus := func(work string, ours func(dir string) outcome) {
		b.race(race{work: work, input: s.String(), ours: func() cost {
			return ours(b.shared("registry "+s.String(), func(dir string) { b.retrain(b.clips(s), dir) })).cost
		}})
	}
	versus("`kinema retrain`, nothing new", func(dir string) outcome {
		o, _ := b.retrain(b.clips(s), dir)
		return o
	})
	versus("`kinema registry list`", func(dir string) outcome {
		return b.command(b.kinema, "registry", "list", filepath.Join(dir, "registry"))
	})
	versus("`kinema cache`", func(dir string) outcome { return b.command(b.kinema, "cache", "--cache", filepath.Join(dir, "cache")) })
}

// predictRaces labels one clip, from start to finish, beside ffmpeg decoding it.
func predictRaces(b *bench) {
	weizmann, jhmdb := b.path("weizmann", "split1.csv"), b.path("jhmdb", "split1.csv")
	typical := func(manifest string) func() string { // the test clip of median size
		return func() string {
			_, rows := must(dataset.Load(manifest, dataset.Options{})).Split()
			slices.SortFunc(rows, func(a, b dataset.Row) int { return int(must(os.Stat(a.Path)).Size() - must(os.Stat(b.Path)).Size()) })
			return rows[len(rows)/2].Path
		}
	}
	large := func() string {
		return filepath.Join(b.shared("720p", func(dir string) {
			check(synth.Clip{Action: "wave", W: 1278, H: 718, FPS: 30, Seconds: 4}.Save(b.ctx, filepath.Join(dir, "clip.mp4")))
		}), "clip.mp4")
	}
	parts, kernel := b.partModel, b.kernelModel
	for _, c := range []struct {
		input     string
		run, clip func() string
	}{
		{"`mmhcrf`, a Weizmann clip", parts, typical(weizmann)}, {"`svm`, a J-HMDB clip", kernel, typical(jhmdb)},
		{"`mmhcrf`, 4 s at 1278×718", parts, large}, {"`svm`, 4 s at 1278×718", kernel, large},
	} {
		versus := func(work string, ours func(run, clip string) cost) {
			b.race(race{
				work: work, input: c.input, ours: func() cost { return ours(c.run(), c.clip()) },
				peer: "ffmpeg, decoding", theirs: func() float64 { return median(9, func() cost { return b.decode(c.clip()) }).cpu },
			})
		}
		versus("`kinema predict`", func(run, clip string) cost { return b.command(b.kinema, "predict", run, clip).cost })
		versus("`model.Load` and `Predict`", func(run, clip string) cost {
			return timed(func() { must(must(model.Load(run)).Predict(b.ctx, clip, nil)) })
		})
		if strings.Contains(c.input, "4 s") {
			versus("`kinema predict --segments`", func(run, clip string) cost { return b.command(b.kinema, "predict", run, clip, "--segments").cost })
		}
	}
}
