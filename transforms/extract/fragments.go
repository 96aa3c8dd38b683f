package extract

import (
	"context"
	"fmt"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/figure"
	"example.com/kinema/features/fragment"
	"example.com/kinema/features/recording"
	"example.com/kinema/internal/store"
	"example.com/kinema/transforms/stage"
)

// Fragments extracts the frames from which package fragment makes a clip's fragments. A clip too short for one is bad.
func Fragments(s beam.Scope, o stage.Options, files beam.PCollection) beam.PCollection {
	return apply(s.Scope("extract.Fragments"), o, fragments{}, files)
}

// LoadFragments returns the frames that a key from [Fragments] names.
func LoadFragments(ctx context.Context, cache, key string) (frames []fragment.Frame, err error) {
	stream, err := loadFrames[fragment.Frame](ctx, cache, key)
	if err != nil {
		return nil, err
	}
	for f, err := range stream {
		if err != nil {
			return nil, err
		}
		if described(f) {
			frames = append(frames, f)
		}
	}
	return frames, nil
}

// described is false for a frame with no other to measure its motion against.
func described(f fragment.Frame) bool { return f.Descriptor != nil }

type fragments struct{}

func init() { register(fragments{}) }

func (fragments) recipe(ctx context.Context, cache string) (recipe, error) {
	return framewise[fragment.Frame]{
		name: func(f File) store.Key {
			return store.KeyOf("fragments", f.Boxes, figure.Version, efros.Version, fragment.Version)
		},
		cut:   recording.Chunk.Fragments,
		needs: fragment.Length, useful: described, fault: fmt.Errorf("it has fewer than the %d frames of a fragment", fragment.Length),
	}.recipe(ctx, cache), nil
}
