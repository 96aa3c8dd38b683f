package pipelines

import (
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io"
	"regexp"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/fragment"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/draw"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/model"
)

// The files of a summary's folder that cover all clusters. No file's name there comes from a class's or a clip's.
const (
	IndexName    = "index.json"
	OverviewName = "summary.png"
)

// excerptSide bounds the shorter side of an example's video.
const excerptSide = 480

var clusterFile = regexp.MustCompile(`^cluster-\d+(\.png|-\d\.mp4)$`)

// earlierSummary returns the files in the folder that the summary would replace, if it may.
func earlierSummary(ctx context.Context, r SummaryRequest, inputs []dataset.Row) (old []string, err error) {
	there, err := files.List(ctx, r.Out)
	for _, info := range there {
		if name := files.Base(info.Location); name == IndexName || name == OverviewName || clusterFile.MatchString(name) {
			if err := checkReplaceable(ctx, info.Location, r.Force, inputs); err != nil {
				return nil, err
			}
			old = append(old, info.Location)
		}
	}
	return old, files.IgnoreAbsence(err)
}

// write replaces the old files. The index comes last, so it lists only what is there.
func (s *Summary) write(ctx context.Context, folder string, old []string, crop model.Crop) error {
	if err := files.MakeFolder(ctx, folder); err != nil {
		return err
	}
	for _, location := range slices.Backward(old) {
		if err := files.Remove(ctx, location); err != nil {
			return err
		}
	}
	var overview []strip
	var excerpts []Excerpt
	for i, c := range s.Clusters {
		var strips []strip
		for _, e := range c.Examples {
			strips = append(strips, strip{fmt.Sprintf("%s, %.2f s into %s", e.Label, e.Start, files.Base(e.row.Path)), e.frames})
		}
		if err := writeFilmstrips(ctx, files.Join(folder, c.Filmstrip), strips); err != nil {
			return err
		}
		strips[0].caption = fmt.Sprintf("Cluster %d, %.0f%% of fragments. %s", i+1, 100*float64(c.Fragments)/float64(s.Fragments), strips[0].caption)
		overview, excerpts = append(overview, strips[0]), append(excerpts, c.Examples...)
	}
	if err := writeFilmstrips(ctx, files.Join(folder, OverviewName), overview); err != nil {
		return err
	}
	if err := parallel.For(ctx, len(excerpts), func(i int) error { return excerpts[i].write(ctx, folder, crop) }); err != nil {
		return err
	}
	return files.Write(ctx, files.Join(folder, IndexName), func(w io.Writer) error { return WriteJSON(w, s) })
}

// A strip is a fragment's frames in a row, under a caption.
type strip struct {
	caption string
	frames  []fragment.Frame
}

func writeFilmstrips(ctx context.Context, location string, strips []strip) error {
	const width, height = fragment.Length*(fragment.Width+gap) + gap, lineHeight + fragment.Height + 2*gap
	canvas := image.NewRGBA(image.Rect(0, 0, width, len(strips)*height))
	draw.Fill(canvas, canvas.Rect, color.Black)
	for row, s := range strips {
		top := row*height + gap
		draw.Text(canvas, image.Rect(gap, top, width-gap, top+lineHeight), s.caption, color.White)
		for i, f := range s.frames {
			area := image.Rect(0, 0, fragment.Width, fragment.Height).Add(image.Pt(gap+i*(fragment.Width+gap), top+lineHeight))
			if err := paste(canvas, area, f.Picture); err != nil {
				return err
			}
		}
	}
	return files.Write(ctx, location, func(w io.Writer) error { return png.Encode(w, canvas) })
}

// write cuts the excerpt from its file, with the whole picture.
func (e Excerpt) write(ctx context.Context, folder string, crop model.Crop) error {
	first, last := e.frames[0], e.frames[len(e.frames)-1]
	return video.WriteImages(ctx, files.Join(folder, e.Video), rateOf(last.Index-first.Index, first, last), func(yield func(image.Image, error) bool) {
		for f, err := range video.Frames(ctx, e.row.Path, video.Options{MaxSide: excerptSide, Colour: true, Start: first.Time, Crop: crop.Rectangle()}) {
			if !yield(f.Colour, err) || f.Index >= last.Index {
				return
			}
		}
	})
}
