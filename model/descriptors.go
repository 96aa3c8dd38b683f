package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"example.com/kinema/features/encode"
	"example.com/kinema/features/sift"
	"example.com/kinema/features/trajectory"
)

func init() {
	RegisterFeatures("trajectories", Clips, trajectory.Version, func(s Settings) trajectory.Options { return trajectory.Options{Sided: !s.Mirrors()} })
	RegisterFeatures("sift", Images, sift.Version, func(s Settings) sift.Options { return sift.Options{KeepSides: !s.Mirrors()} })
}

// Feature names a kind of local descriptor.
type Feature string

// Features lists those that are registered. The first for each input is its default.
var Features []Feature

type featureKind struct {
	name    Feature
	input   Input
	version int
	options reflect.Type
	usual   func(Settings) encode.Features
}

var featureKinds []featureKind

// RegisterFeatures adds a kind of descriptor for [Clips] or [Images], which [KernelSettings.Features] can then name. An F
// is saved as JSON, and usual returns the one to train with. The version rises whenever an F would give other rows.
// Call it from init, in every program that trains or loads such a model.
func RegisterFeatures[F encode.Features](name Feature, in Input, version int, usual func(Settings) F) {
	if taken := DescriptorsOf(*new(F)).kind().name; taken != "" {
		panic(fmt.Sprintf("model: the features %q need a type of their own, and have that of %q", name, taken))
	}
	mustBeNew(name, &Features)
	featureKinds = append(featureKinds, featureKind{name, in, version, reflect.TypeFor[F](), func(s Settings) encode.Features { return usual(s) }})
}

// kindThat returns the zero kind if none passes the test.
func kindThat(test func(featureKind) bool) featureKind {
	if at := slices.IndexFunc(featureKinds, test); at >= 0 {
		return featureKinds[at]
	}
	return featureKind{}
}

// Descriptors are the local features of the kernel family: a registered kind, with its options.
// As JSON they are {"<kind>": options, "version": version}.
type Descriptors struct {
	features encode.Features
	// Version is that of the kind's package.
	Version int
}

// NewDescriptors returns the features that the settings name, or else the default ones for [Clips] or [Images].
func NewDescriptors(in Input, s Settings) Descriptors {
	return DescriptorsOf(kindThat(func(k featureKind) bool { return k.name == s.Features || s.Features == "" && k.input == in }).usual(s))
}

// DescriptorsOf returns the descriptors of a registered kind's options, such as a [sift.Options].
func DescriptorsOf(f encode.Features) Descriptors {
	d := Descriptors{features: f}
	d.Version = d.kind().version
	return d
}

func (d Descriptors) kind() featureKind {
	return kindThat(func(k featureKind) bool { return k.options == reflect.TypeOf(d.features) })
}

// Input returns what the features describe.
func (d Descriptors) Input() Input { return d.kind().input }

// Features returns the options.
func (d Descriptors) Features() encode.Features { return d.features }

// ShrunkTo returns descriptors that shrink larger clips to a short side, or to their usual one if that is 0. It is
// false unless their type has such a method, as [trajectory.Options] has. One that it only embeds does not count.
func (d Descriptors) ShrunkTo(side int) (Descriptors, bool) {
	f, ok := d.features.(interface{ ShrunkTo(int) encode.Features })
	if ok {
		if shrunk := f.ShrunkTo(side); reflect.TypeOf(shrunk) == reflect.TypeOf(f) {
			return Descriptors{shrunk, d.Version}, true
		}
	}
	return d, false
}

const versionKey = "version"

// MarshalJSON implements [json.Marshaler].
func (d Descriptors) MarshalJSON() ([]byte, error) {
	return json.Marshal(map[Feature]any{d.kind().name: d.features, versionKey: d.Version})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (d *Descriptors) UnmarshalJSON(data []byte) error {
	var version struct{ Version int }
	var values map[Feature]json.RawMessage
	if err := errors.Join(json.Unmarshal(data, &values), json.Unmarshal(data, &version)); err != nil {
		return err
	}
	if delete(values, versionKey); len(values) != 1 {
		return errors.New("its encoding must have one kind of descriptor")
	}
	name := slices.Collect(maps.Keys(values))[0]
	kind := kindThat(func(k featureKind) bool { return k.name == name })
	if kind.name == "" {
		return unregistered(fmt.Sprintf("the features %q", name))
	}
	options := reflect.New(kind.options)
	err := json.Unmarshal(values[kind.name], options.Interface())
	*d = Descriptors{options.Elem().Interface().(encode.Features), version.Version}
	return err
}

// GobEncode goes through JSON, which names the kind.
func (d Descriptors) GobEncode() ([]byte, error) { return d.MarshalJSON() }

// GobDecode reads what [Descriptors.GobEncode] wrote.
func (d *Descriptors) GobDecode(data []byte) error { return d.UnmarshalJSON(data) }
