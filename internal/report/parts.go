package report

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"
	"math"
	"slices"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/draw"
	"example.com/kinema/model"
)

const (
	// galleryClasses is how many classes have their parts shown.
	galleryClasses = 10
	// cellSide is the side, in a picture, of a cell of a motion image.
	cellSide = 8
	// gallerySide is the shorter side at which frames are read: enough for a figure of half their height.
	gallerySide = 360
)

// A gallery shows the learned parts on one clip of each class, as Fig. 1 of Wang and Mori (CVPR 2009) does.
type gallery struct {
	Clips []showcase
	// Labels are the part labels that appear.
	Labels []swatch
}

type showcase struct {
	Item
	Film film
	// Parts has those of each of the film's stills.
	Parts [][]patch
}

// A swatch is a part label, counted from 1, with its colours.
type swatch struct {
	Number    int
	Fill, Ink string
}

// A patch is a part in a still's pixels, with the centre of its parent.
type patch struct {
	swatch
	Box          image.Rectangle
	Centre, Link image.Point
}

func swatchOf(label int) swatch {
	hex := func(c color.Color) string {
		r, g, b, _ := c.RGBA()
		return fmt.Sprintf("#%02x%02x%02x", r>>8, g>>8, b>>8)
	}
	return swatch{label + 1, hex(draw.Colour(label)), hex(draw.Ink(draw.Colour(label)))}
}

func (r *Run) gallery(ctx context.Context) *gallery {
	if r.Model.Frames == nil || r.Model.Frames.Parts == nil {
		return nil
	}
	g := &gallery{Clips: spread(r.showcases(), galleryClasses)}
	each(ctx, g.Clips, func(s *showcase) { r.show(ctx, s) })
	for _, s := range g.Clips {
		for _, p := range slices.Concat(s.Parts...) {
			g.Labels = append(g.Labels, p.swatch)
		}
	}
	slices.SortFunc(g.Labels, func(a, b swatch) int { return a.Number - b.Number })
	g.Labels = slices.Compact(g.Labels)
	return g
}

// showcases returns a clip of each class: one that was scored and right, or else a training clip. It is the one
// with the least key, which a later model is likely to choose too, and then finds its pictures in the cache.
func (r *Run) showcases() (clips []showcase) {
	right, trained := map[string]Item{}, map[string]Item{}
	offer := func(chosen map[string]Item, item Item) {
		if old, ok := chosen[item.Label]; !ok || item.Key < old.Key {
			chosen[item.Label] = item
		}
	}
	for _, item := range r.Training {
		offer(trained, item)
	}
	if r.Scored != nil {
		for _, a := range r.Scored.Answers {
			if a.right() {
				offer(right, a.Item)
			}
		}
	}
	for _, label := range r.Model.Classes {
		clips = append(clips, showcase{Item: cmp.Or(right[label], trained[label])})
	}
	return clips
}

// show finds the parts from the clip's cached motion, so that the clip itself is read only for its pictures.
func (r *Run) show(ctx context.Context, s *showcase) {
	frames, err := r.framesOf(ctx, s)
	if err != nil {
		s.Film.Fault = err.Error()
		return
	}
	var indices []int
	for _, e := range frames {
		indices, s.Parts = append(indices, e.Index), append(s.Parts, patchesOf(e))
	}
	s.Film = r.film(ctx, func(ctx context.Context) ([]image.Image, error) { return r.windows(ctx, s.Item, frames) }, "windows", s.Key, indices)
}

// framesOf returns a few of the first frames that have a figure.
func (r *Run) framesOf(ctx context.Context, s *showcase) ([]model.Explanation, error) {
	motion, err := r.Motion(ctx, s.Key)
	if err != nil {
		return nil, err
	}
	var frames []model.Explanation
	for e, err := range r.Model.Frames.Explain(motion) {
		if err != nil {
			return nil, err
		}
		if len(frames) > 0 && e.Time > frames[0].Time+filmSeconds {
			break
		}
		if e.Found {
			frames = append(frames, e)
		}
	}
	return spread(frames, filmFrames), nil
}

func pixels(r plane.Rect) image.Rectangle {
	round := func(v float32) int { return int(math.Round(float64(v))) }
	return image.Rect(round(r.X), round(r.Y), round(r.X+r.W), round(r.Y+r.H))
}

func patchesOf(e model.Explanation) []patch {
	patches := make([]patch, len(e.Parts))
	for j, p := range e.Parts {
		p.Box.X, p.Box.Y = p.Box.X-e.Window.X, p.Box.Y-e.Window.Y
		box := pixels(p.Box.Scale(efros.Width*cellSide/e.Window.W, efros.Height*cellSide/e.Window.H))
		patches[j] = patch{swatch: swatchOf(p.Label), Box: box, Centre: box.Min.Add(box.Max).Div(2)}
	}
	for j, p := range e.Parts {
		patches[j].Link = patches[max(p.Parent, 0)].Centre
	}
	return patches
}

// windows cuts the frames' windows out of their clip. They are grey, so that the parts' colours stand out.
func (r *Run) windows(ctx context.Context, item Item, frames []model.Explanation) (pictures []image.Image, _ error) {
	if len(frames) == 0 {
		return nil, nil
	}
	for f, err := range video.Frames(ctx, item.Path, video.Options{MaxSide: gallerySide, Start: frames[0].Time, Batch: item.batch, Crop: r.Model.Settings.Crop.Rectangle()}) {
		if err != nil {
			return nil, err
		}
		if e := frames[len(pictures)]; f.Index >= e.Index {
			whole := &image.Gray{Pix: f.Image.Pix, Stride: f.Image.W, Rect: image.Rect(0, 0, f.Image.W, f.Image.H)}
			window := image.NewRGBA(image.Rect(0, 0, efros.Width*cellSide, efros.Height*cellSide))
			draw.Paste(window, window.Rect, whole, pixels(e.Window.Scale(float32(f.Image.W), float32(f.Image.H))))
			if pictures = append(pictures, window); len(pictures) == len(frames) {
				break
			}
		}
	}
	return pictures, nil
}
