// Package stage holds what Kinema's transforms share: element coding, sharding, collecting results and reporting failure.
//
// The transforms follow three rules. Beam carries small descriptors, and the cache carries arrays. An element
// is a whole shard, worked through on every core, since the local runners use only one. A bad clip is a record, never a failed bundle.
package stage

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"hash/fnv"
	"reflect"
	"regexp"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
)

// Options says where a transform works.
type Options struct {
	// Cache is the location of the store, which every worker must be able to reach.
	Cache string
	// Shards is how many pieces the work is cut into. Zero means 1, which suits
	// one machine. No result depends on it.
	Shards int
}

// Shard returns the shard to which a name belongs.
func (o Options) Shard(name string) int {
	h := fnv.New32a()
	_, _ = h.Write([]byte(name))
	return int(h.Sum32()>>1) % max(o.Shards, 1)
}

// RegisterElement lets values of T travel in a PCollection. Call it from init. They are coded with
// encoding/gob, since Beam's own coder is slow on slices and cannot hold every type.
func RegisterElement[T any]() {
	beam.RegisterCoder(reflect.TypeFor[T](), encodeElement, decodeElement)
}

func encodeElement(element beam.T) ([]byte, error) {
	// gob calls pointer methods only on values that it can address.
	pointer := reflect.New(reflect.TypeOf(element))
	pointer.Elem().Set(reflect.ValueOf(element))
	var data bytes.Buffer
	err := gob.NewEncoder(&data).EncodeValue(pointer)
	return data.Bytes(), err
}

func decodeElement(t reflect.Type, data []byte) (beam.T, error) {
	pointer := reflect.New(t)
	err := gob.NewDecoder(bytes.NewReader(data)).DecodeValue(pointer)
	return pointer.Elem().Interface(), err
}

// All returns the values that a GroupByKey gathered, in no set order.
func All[T any](next func(*T) bool) []T {
	var all []T
	for value := new(T); next(value); value = new(T) {
		all = append(all, *value)
	}
	return all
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
