package solve

import (
	"context"

	"example.com/kinema/internal/store"
	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
)

func init() { Register(Latent[*Frames]{}) }

// Frames are the [Examples] of the part family: the frames of extracted clips.
// Each worker proposes the patches as it loads a clip, which costs less than reading them would.
type Frames struct {
	// Model is untrained: it comes from [model.NewFrames] or [model.Frames.WithParts].
	Model    *model.Frames
	Settings model.Settings
	Classes  int
	Clips    []Labelled
}

// Labelled is a clip's [extract.Features.Key] and its class.
type Labelled struct {
	Key   string
	Class int
}

// Blocks implements [Examples].
func (f *Frames) Blocks() int { return len(f.Clips) }

// Block implements [Examples].
func (f *Frames) Block(ctx context.Context, cache string, i int) ([]mmhcrf.Example, error) {
	// All problems that have this clip share one copy of its images.
	clip, view := f.Clips[i], f.Model.View
	plain, err := store.Remember(cache, store.KeyOf("frames", clip.Key, view), func() (frames []mmhcrf.Example, _ error) {
		motions, err := extract.LoadMotion(ctx, cache, clip.Key)
		if err != nil {
			return nil, err
		}
		for x, err := range view.Examples(motions) {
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

// Start implements [Examples].
func (f *Frames) Start(ctx context.Context, examples []mmhcrf.Example) (*mmhcrf.State, error) {
	return f.Model.Start(ctx, examples, f.Classes, f.Settings)
}
