// Command example is a Beam pipeline of one's own that uses Kinema's transforms. It counts the clips that show each action:
//
//	go run ./docs/example -model RUN -cache FOLDER CLIP...
package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"reflect"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	"github.com/apache/beam/sdks/v2/go/pkg/beam/transforms/stats"

	"example.com/kinema/model"
	"example.com/kinema/pipelines/runner"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/predict"
	"example.com/kinema/transforms/stage"
)

func init() {
	beam.RegisterType(reflect.TypeFor[labelFn]())
	beam.RegisterFunction(line)
}

// labelFn names a clip's action.
type labelFn struct{ Classes []string }

func (fn *labelFn) ProcessElement(r predict.Results) string {
	if r.Answers[0].Fault != "" {
		return "(unusable)"
	}
	return fn.Classes[r.Answers[0].Class]
}

func line(label string, clips int) string { return fmt.Sprintf("%s: %d", label, clips) }

func main() {
	runner.Serve() // on a cluster, this program is its own worker

	// Beam's flags fill the default set, so these have their own.
	var where runner.Options
	flags := flag.NewFlagSet("example", flag.ExitOnError)
	location := flags.String("model", "run", "a run's folder, a registry or a model file")
	flags.StringVar(&where.Cache, "cache", "", "location of the cache")
	flags.StringVar((*string)(&where.Runner), "runner", "", "prism or flink")
	flags.BoolVar(&where.Cluster.SharedDisk, "shared-disk", false, "Flink's workers see these files; give absolute paths")
	_ = flags.Parse(os.Args[1:])
	if flags.NArg() == 0 {
		log.Fatal("name some clips")
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := count(ctx, os.Stdout, where, *location, flags.Args())
	if stop(); err != nil {
		log.Fatal(err)
	}
}

func count(ctx context.Context, out io.Writer, where runner.Options, location string, paths []string) error {
	m, err := model.Load(location)
	if err != nil {
		return err
	}
	if m.Input() == model.Rows {
		return fmt.Errorf("%s is a model of a feature table", location)
	}
	var files []extract.File
	for id, path := range paths {
		if err := where.Reaches(path); err != nil {
			return err
		}
		files = append(files, extract.File{Path: path, Clips: []extract.Clip{{ID: id}}})
	}
	o := stage.Options{Cache: where.Cache, Shards: where.Shards()}
	modelKey, err := predict.Prepare(ctx, o.Cache, m)
	if err != nil {
		return err
	}

	// Any PCollection<extract.File> will do, such as one that is read from a database.
	p, s := beam.NewPipelineWithRoot()
	features, err := featuresFor(ctx, s, o, m, beam.CreateList(s, files))
	if err != nil {
		return err
	}
	results := predict.Features(s, o, modelKey, features)

	// From here on it is ordinary Beam.
	counts := stats.Count(s, beam.ParDo(s, &labelFn{m.Classes}, results))
	collected := stage.Collect[string](s, o.Cache, beam.ParDo(s, line, counts))

	if err := where.Run(ctx, p); err != nil {
		return err
	}
	lines, err := collected(ctx)
	if err != nil {
		return err
	}
	slices.Sort(lines)
	_, err = fmt.Fprintln(out, strings.Join(lines, "\n"))
	return err
}

// featuresFor extracts what a model of either family needs.
func featuresFor(ctx context.Context, s beam.Scope, o stage.Options, m *model.Model, files beam.PCollection) (beam.PCollection, error) {
	if m.Frames != nil {
		return extract.Motion(s, o, files), nil
	}
	encodingKey, err := extract.Prepare(ctx, o.Cache, m.Vectors.Encoding)
	return extract.Encode(s, o, encodingKey, files), err
}
