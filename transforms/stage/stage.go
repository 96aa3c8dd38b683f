// Package stage holds what Kinema's transforms share: element coding, sharding, collecting results and reporting failure.
//
// The transforms follow three rules. Beam carries small descriptors, and the cache carries arrays. An element
// is a whole shard, worked through on every core, since the local runners use only one. A bad clip is a record, never a failed bundle.
package stage

import (
	"context"
	"fmt"
	"hash/fnv"
	"reflect"
	"regexp"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/internal/parallel"
)

func init() { beam.RegisterType(reflect.TypeFor[shardFn]()) }

// Options says where a transform works.
type Options struct {
	// Cache is the location of the store, which every worker must be able to reach.
	Cache string
	// Shards is how many pieces the work is cut into. Zero means 1, which suits
	// one machine. No result depends on it.
	Shards int
}

// Sharded is an element that [Shards] can place. Those with the same name stay together.
type Sharded interface{ ShardName() string }

// Shards takes a PCollection<T> of [Sharded] elements, and groups them by the number of their shard.
func Shards(s beam.Scope, o Options, col beam.PCollection) beam.PCollection {
	return beam.GroupByKey(s, beam.ParDo(s, &shardFn{max(o.Shards, 1)}, col))
}

type shardFn struct{ Shards int }

func (fn *shardFn) ProcessElement(element beam.T) (int, beam.T) {
	h := fnv.New32a()
	_, _ = h.Write([]byte(element.(Sharded).ShardName()))
	return int(h.Sum32()>>1) % fn.Shards, element
}

// All returns the values that a GroupByKey gathered, in no set order.
func All[T any](next func(*T) bool) []T {
	var all []T
	for value := new(T); next(value); value = new(T) {
		all = append(all, *value)
	}
	return all
}

// Each is the body of a DoFn: it emits f of each item, computed on every core, or returns the first error as [Fail] does.
func Each[T, U any](ctx context.Context, items []T, emit func(U), f func(T) (U, error)) error {
	results, err := parallel.Map(ctx, items, f)
	if err != nil {
		return Fail(err)
	}
	for _, result := range results {
		emit(result)
	}
	return nil
}

// Spread turns an emitter of elements into one of lists, for [Each].
func Spread[U any](emit func(U)) func([]U) {
	return func(list []U) {
		for _, element := range list {
			emit(element)
		}
	}
}

// Fail marks an error that a DoFn returns, so that [Cause] can find it. It returns nil for nil.
func Fail(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("<kinema>%w</kinema>", err)
}

var marked = regexp.MustCompile(`(?s)<kinema>(.*?)</kinema>`)

// Cause returns the message that [Fail] marked within a job's error, which runners
// pass on as text wrapped in a dump of the plan.
func Cause(err error) (message string, ok bool) {
	if match := marked.FindStringSubmatch(err.Error()); match != nil {
		return match[1], true
	}
	return "", false
}
