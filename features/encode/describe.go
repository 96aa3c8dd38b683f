package encode

import (
	"context"

	"example.com/kinema/features/video"
	"example.com/kinema/learn/matrix"
)

// Describe gives the descriptors of a whole clip or an image to emit. Errors are those of [video.Frames].
func Describe(ctx context.Context, path string, features Features, emit func(rows matrix.Dense)) error {
	describer := features.Start(emit)
	for frame, err := range video.Frames(ctx, path, features.Reading()) {
		if err != nil {
			return err
		}
		describer.Add(frame)
	}
	describer.Close()
	return nil
}
