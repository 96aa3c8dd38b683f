package stage

import (
	"cmp"
	"context"
	"crypto/rand"
	"reflect"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/internal/store"
)

func init() { beam.RegisterType(reflect.TypeFor[sendFn]()) }

// Send returns a PCollection<T> of some elements, as beam.CreateList does. They travel through the cache and not in the
// job's description, whose size clusters limit. Call remove after the job. T is given to [RegisterElement].
func Send[T any](ctx context.Context, s beam.Scope, cache string, elements []T) (col beam.PCollection, remove func(), err error) {
	s = s.Scope("stage.Send")
	fn := &sendFn{Cache: cache, Key: store.KeyOf("input", rand.Text()), Type: beam.EncodedType{T: reflect.TypeFor[T]()}}
	data, err := Encode(elements)
	if err == nil {
		err = store.Save(ctx, cache, fn.Key, data)
	}
	remove = func() { _ = store.Remove(ctx, cache, fn.Key) } // it is trimmed otherwise
	return beam.ParDo(s, fn, beam.Impulse(s), beam.TypeDefinition{Var: beam.TType, T: fn.Type.T}), remove, err
}

type sendFn struct {
	Cache string
	Key   store.Key
	Type  beam.EncodedType
}

func (fn *sendFn) ProcessElement(ctx context.Context, _ []byte, emit func(beam.T)) error {
	ctx = Caller(ctx)
	data, err := store.Load[[]byte](ctx, fn.Cache, fn.Key)
	if err != nil {
		return Fail(cmp.Or(context.Cause(ctx), err))
	}
	list, err := decodeAs(reflect.SliceOf(fn.Type.T), data)
	if err != nil {
		return Fail(err)
	}
	for _, element := range reflect.ValueOf(list).Seq2() {
		emit(element.Interface())
	}
	return nil
}
