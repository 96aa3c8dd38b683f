package solve

import (
	"context"
	"crypto/sha256"
	"encoding/binary"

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
	// From is the key of the [mmhcrf.State] in which the same model's training ended on other clips, or is empty.
	From string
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
	hash := sha256.Sum256([]byte(clip.Key))
	for j, x := range plain {
		x.Class, x.ID = clip.Class, binary.LittleEndian.Uint64(hash[:])+uint64(j)
		frames[j] = addParts(x)
	}
	return frames, err
}

// Earlier implements [Resumable].
func (f *Frames) Earlier() string { return f.From }

// Start implements [Examples].
func (f *Frames) Start(ctx context.Context, examples []mmhcrf.Example) (*mmhcrf.State, error) {
	return f.Model.Start(ctx, examples, f.Classes, f.Settings)
}
