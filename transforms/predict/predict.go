// Package predict is the Beam transform that classifies extracted features.
package predict

import (
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"reflect"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/internal/progress"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/stage"
)

func init() {
	stage.RegisterElement[Results]()
	beam.RegisterType(reflect.TypeFor[classifyFn]())
}

// Results are the answers for one element of features: one for a clip, or one for each of a table's rows.
type Results struct {
	ID      int
	Answers []Answer
}

// Answer is a prediction, or the fault that prevented it.
type Answer struct {
	model.Prediction
	Fault string
}

// Prepare puts a model in the cache, where workers find it by the key that is returned.
func Prepare(ctx context.Context, cache string, m *model.Model) (string, error) {
	var file bytes.Buffer
	if err := m.Write(&file); err != nil {
		return "", err
	}
	s, err := store.Open(ctx, cache)
	if err != nil {
		return "", err
	}
	digest := sha256.Sum256(file.Bytes())
	key := store.KeyOf("model", digest[:])
	// Workers in this process need not read it back.
	_, _ = store.Remember(cache, key, func() (*model.Model, error) { return m, nil })
	return string(key), s.Put(ctx, key, file.Bytes())
}

func load(ctx context.Context, cache string, key store.Key) (*model.Model, error) {
	return store.Remember(cache, key, func() (*model.Model, error) {
		s, err := store.Open(ctx, cache)
		if err != nil {
			return nil, err
		}
		file, err := s.Get(ctx, key)
		if err != nil {
			return nil, err
		}
		archive, err := zip.NewReader(bytes.NewReader(file), int64(len(file)))
		if err != nil {
			return nil, err
		}
		return model.Read(archive)
	})
}

// Features takes a PCollection<extract.Features> and returns a PCollection<Results> with one element for each, bad
// clips included. The model's key comes from [Prepare]. The features come from [extract.Motion] for the part
// family, and from [extract.Encode] or, unscaled, from kernels.PutRows for the kernel family.
func Features(s beam.Scope, o stage.Options, modelKey string, features beam.PCollection) beam.PCollection {
	s = s.Scope("predict.Features")
	return beam.ParDo(s, &classifyFn{o.Cache, store.Key(modelKey)}, stage.Shards(s, o, features))
}

type classifyFn struct {
	Cache string
	Model store.Key
}

func (fn *classifyFn) ProcessElement(ctx context.Context, _ int, next func(*extract.Features) bool, emit func(Results)) error {
	ctx = stage.Caller(ctx)
	m, err := load(ctx, fn.Cache, fn.Model)
	if err != nil {
		return stage.Fail(err)
	}
	const batch = 8 // a kernel machine reads all its support vectors for each batch
	batches := slices.Collect(slices.Chunk(stage.All(next), batch))
	return stage.Each(ctx, batches, stage.Spread(emit), func(some []extract.Features) ([]Results, error) {
		results := make([]Results, len(some))
		var rows [][]float32
		var owners []*Results
		for i, f := range some {
			progress.Tick(ctx)
			switch results[i].ID = f.ID; {
			case f.Fault != "":
				results[i].Answers = []Answer{{Fault: f.Fault}}
			case m.Frames != nil:
				p, err := fn.vote(ctx, m.Frames, f.Key)
				if err != nil {
					return nil, err
				}
				results[i].Answers = []Answer{{Prediction: p}}
			default:
				vectors, err := store.Load[matrix.Dense](ctx, fn.Cache, store.Key(f.Key))
				if err != nil {
					return nil, err
				}
				rows, owners = append(rows, vectors.RowViews()...), append(owners, slices.Repeat([]*Results{&results[i]}, vectors.Rows)...)
			}
		}
		return results, answerRows(ctx, m.Vectors, rows, owners)
	})
}

func (fn *classifyFn) vote(ctx context.Context, m *model.Frames, key string) (model.Prediction, error) {
	motions, err := extract.LoadMotion(ctx, fn.Cache, key)
	if err != nil {
		return model.Prediction{}, err
	}
	return m.Classify(motions)
}

// answerRows adds each row's answer to its owner.
func answerRows(ctx context.Context, m *model.Vectors, rows [][]float32, owners []*Results) error {
	if len(rows) == 0 {
		return nil
	}
	predictions, err := m.Classify(ctx, rows)
	for i, p := range predictions {
		answer := Answer{Prediction: p}
		if p.Scores == nil {
			answer.Fault = m.CheckRow(rows[i]).Error()
		}
		owners[i].Answers = append(owners[i].Answers, answer)
	}
	return err
}
