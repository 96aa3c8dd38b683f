package stage

import (
	"context"
	"crypto/rand"
	"errors"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/internal/store"
)

func init() {
	beam.RegisterType(reflect.TypeFor[collectFn]())
}

// Collect brings a small PCollection<T>, which is not empty, back to the program that runs the job.
// Call the function that it returns once, after the job, for the elements in no set order. It fails
// if the job never got that far, which a runner does not always report. T is given to [RegisterElement].
func Collect[T any](s beam.Scope, cache string, col beam.PCollection) func(context.Context) ([]T, error) {
	s = s.Scope("stage.Collect")
	fn := &collectFn{Cache: cache, Key: store.KeyOf("result", rand.Text())}
	beam.ParDo0(s, fn, beam.GroupByKey(s, beam.AddFixedKey(s, col)))

	return func(ctx context.Context) ([]T, error) {
		coded, err := store.Load[[][]byte](ctx, cache, fn.Key)
		if errors.Is(err, store.ErrMissing) {
			return nil, errors.New("the job ended before it wrote its result")
		} else if err != nil {
			return nil, err
		}
		elements := make([]T, len(coded))
		for i, data := range coded {
			if elements[i], err = Decode[T](data); err != nil {
				return nil, err
			}
		}
		return elements, store.Remove(ctx, cache, fn.Key)
	}
}

type collectFn struct {
	Cache string
	Key   store.Key
}

func (fn *collectFn) ProcessElement(ctx context.Context, _ int, next func(*beam.T) bool) error {
	ctx = Caller(ctx)
	var coded [][]byte
	for _, element := range All(next) {
		data, err := Encode(element)
		if err != nil {
			return Fail(err)
		}
		coded = append(coded, data)
	}
	return Fail(store.Save(ctx, fn.Cache, fn.Key, coded))
}
