package solve

import (
	"context"

	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
)

func init() { Register(&Frames{}) }

// Frames is the [Problem] of training a model on the frames of extracted clips.
// Each worker proposes the patches as it loads a clip, which costs less than reading them would.
type Frames struct {
	// Model is untrained: it comes from [model.New] or [model.Model.WithParts].
	Model *model.Model
	Clips []Labelled
}

// Labelled is a clip's [extract.Features.Key] and its class.
type Labelled struct {
	Key   string
	Class int
}

// Blocks implements [Problem].
func (f *Frames) Blocks() int { return len(f.Clips) }

// Block implements [Problem].
func (f *Frames) Block(ctx context.Context, cache string, i int) ([]mmhcrf.Example, error) {
	motions, err := extract.Load(ctx, cache, f.Clips[i].Key)
	if err != nil {
		return nil, err
	}
	var frames []mmhcrf.Example
	for x, err := range f.Model.Examples(motions) {
		if err != nil {
			return nil, err
		}
		if x.Class = f.Clips[i].Class; x.Root != nil {
			frames = append(frames, x)
		}
	}
	return frames, nil
}

// Start implements [Problem].
func (f *Frames) Start(ctx context.Context, examples []mmhcrf.Example) (*mmhcrf.State, error) {
	return f.Model.Start(ctx, examples)
}
