package pipelines

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"iter"
	"math"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/fragment"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/draw"
	"example.com/kinema/internal/files"
	"example.com/kinema/transforms/fragments"
)

const (
	// lineHeight is the height of a line of text in a picture, and gap the space between its parts.
	lineHeight, gap = 24, 4
	// A panel of the side-by-side video is a fragment's picture, three times enlarged.
	panelWidth, panelHeight = 3 * fragment.Width, 3 * fragment.Height
)

// checkVideo finds out, before the work, whether a video can be written at a location. It leaves nothing behind.
func checkVideo(ctx context.Context, location string) error {
	probe := errors.New("only a probe")
	err := video.WriteImages(ctx, location, efros.Rate, func(yield func(image.Image, error) bool) { yield(nil, probe) })
	if errors.Is(err, probe) {
		return nil
	}
	return err
}

// rateOf returns the frames a second at which a number of steps take as long as they did from one frame to another.
func rateOf(steps int, first, last fragment.Frame) float64 {
	const most = 1000 // as video.WriteImages allows
	return min(float64(steps)/(last.Time-first.Time), most)
}

// rebuilt yields each of the query's frames as every way rebuilt it.
func (b *rebuilder) rebuilt(ctx context.Context, sections []fragments.Result) iter.Seq2[[]fragments.Rebuilt, error] {
	return func(yield func([]fragments.Rebuilt, error) bool) {
		for _, section := range sections {
			frames, err := fragments.LoadSection(ctx, b.stage.Cache, section)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, versions := range frames {
				if !yield(versions, nil) {
					return
				}
			}
		}
	}
}

// writeVideo shows the query beside its two reconstructions, as the paper's Fig. 2 does.
func (b *rebuilder) writeVideo(ctx context.Context, sections []fragments.Result, r *Reconstruction) error {
	canvas := image.NewRGBA(image.Rect(0, 0, 3*(panelWidth+gap)+gap, panelHeight+2*(lineHeight+gap)))
	paint := func(f fragment.Frame, versions []fragments.Rebuilt) error {
		errorOf := func(way int, whole float64) string {
			return fmt.Sprintf("RMS %.1f, whole clip %.1f", math.Sqrt(versions[way].SquaredError), whole)
		}
		draw.Fill(canvas, canvas.Rect, color.Black)
		for i, panel := range []struct {
			above, below string
			picture      []byte
		}{
			{files.Base(b.query.Path), fmt.Sprintf("query, %.2f s", f.Time), f.Picture},
			{"plain kernel", errorOf(byPlainKernel, r.Plain), versions[byPlainKernel].Picture},
			{"adapted kernel", errorOf(byAdaptedKernel, r.Adapted), versions[byAdaptedKernel].Picture},
		} {
			corner := image.Pt(gap+i*(panelWidth+gap), gap/2)
			line := image.Rect(0, 0, panelWidth, lineHeight).Add(corner)
			draw.Text(canvas, line, panel.above, color.White)
			draw.Text(canvas, line.Add(image.Pt(0, lineHeight+panelHeight+gap)), panel.below, color.White)
			area := image.Rect(0, 0, panelWidth, panelHeight).Add(corner).Add(image.Pt(0, lineHeight+gap/2))
			if err := paste(canvas, area, panel.picture); err != nil {
				return err
			}
		}
		return nil
	}
	last := len(b.frames) - 1
	return video.WriteImages(ctx, b.request.Out, rateOf(last, b.frames[0], b.frames[last]), func(yield func(image.Image, error) bool) {
		frames := b.frames
		for versions, err := range b.rebuilt(ctx, sections) {
			if err == nil {
				err, frames = paint(frames[0], versions), frames[1:]
			}
			if !yield(canvas, err) {
				return
			}
		}
	})
}

// paste fills an area with a fragment's picture.
func paste(canvas *image.RGBA, area image.Rectangle, data []byte) error {
	picture, err := fragment.Decode(data)
	if err == nil {
		draw.Paste(canvas, area, picture, picture.Rect)
	}
	return err
}
