package solve

import (
	"context"

	"example.com/kinema/internal/store"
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
	// The root filter's problem and the part model's share one copy of the images.
	clip, settings := f.Clips[i], f.Model.Settings
	plain, err := store.Remember(cache, store.KeyOf("frames", clip.Key, settings), func() (frames []mmhcrf.Example, _ error) {
		motions, err := extract.Load(ctx, cache, clip.Key)
		if err != nil {
			return nil, err
		}
		for x, err := range model.New(nil, settings).Examples(motions) {
			if err != nil {
				return nil, err
			}
			if x.Root != nil {
				frames = append(frames, x)
			}
		}
		return frames, nil
	})
	frames, addParts := make([]mmhcrf.Example, len(plain)), f.Model.PartsOf()
	for j, x := range plain {
		x.Class = clip.Class
		frames[j] = addParts(x)
	}
	return frames, err
}

// Start implements [Problem].
func (f *Frames) Start(ctx context.Context, examples []mmhcrf.Example) (*mmhcrf.State, error) {
	return f.Model.Start(ctx, examples)
}
