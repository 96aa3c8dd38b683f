package report

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"html/template"
	"image"
	"image/jpeg"
	"time"

	"example.com/kinema/features/video"
	"example.com/kinema/internal/draw"
	"example.com/kinema/internal/store"
)

const (
	// filmVersion changes whenever the same clip would give other pictures.
	filmVersion = 1
	// A film is filmFrames pictures from a clip's first filmSeconds.
	filmFrames, filmSeconds = 3, 4.0
	// thumbnailSide is a thumbnail's longer side, in pixels.
	thumbnailSide = 192
	// farFrame is the frame beyond which making an index, to seek by, is quicker than decoding.
	farFrame = 1000
	// patience bounds the wait for one film, as when a range lies hours into a file that cannot be sought.
	patience = 30 * time.Second
)

// A film is a few pictures of a row, or the reason why there are none.
type film struct {
	Stills []still
	Fault  string
}

type still struct {
	JPEG []byte
	W, H int
}

// URL returns the picture as an address that holds it.
func (s still) URL() template.URL {
	return template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(s.JPEG))
}

// film returns the pictures that shoot takes, which the cache keeps under the inputs.
func (r *Run) film(ctx context.Context, shoot func(context.Context) ([]image.Image, error), inputs ...any) film {
	key := store.KeyOf("film", filmVersion, inputs)
	if stills, err := store.Load[[]still](ctx, r.Cache, key); err == nil {
		return film{Stills: stills}
	}
	patient, stop := context.WithTimeout(ctx, patience)
	defer stop()
	pictures, err := shoot(patient)
	var stills []still
	for _, picture := range pictures {
		var data bytes.Buffer
		err = cmp.Or(err, jpeg.Encode(&data, picture, nil))
		stills = append(stills, still{data.Bytes(), picture.Bounds().Dx(), picture.Bounds().Dy()})
	}
	var ofFile *video.Error
	switch {
	case errors.As(err, &ofFile):
		return film{Fault: ofFile.Err.Error()}
	case errors.Is(err, context.DeadlineExceeded):
		return film{Fault: "reading it took too long"}
	case err != nil:
		return film{Fault: err.Error()}
	case len(stills) == 0:
		return film{Fault: "it has no frame to show"}
	}
	_ = store.Save(ctx, r.Cache, key, stills) // the page has them in any case
	return film{Stills: stills}
}

// startOf returns a time at or before a row's first frame.
func startOf(ctx context.Context, item Item) float64 {
	if frame := item.Range.StartFrame; frame > farFrame {
		if index, err := video.Scan(ctx, item.Path); err == nil && frame < len(index.Times) {
			return max(item.Range.Start, index.Times[frame])
		}
	}
	return item.Range.Start
}

// thumbnails returns an image, or some frames of a clip.
func (r *Run) thumbnails(ctx context.Context, item Item) film {
	return r.film(ctx, func(ctx context.Context) (pictures []image.Image, _ error) {
		const apart = 0.1 // seconds between the frames that are kept to choose from
		var frames []video.Frame
		for f, err := range video.Frames(ctx, item.Path, video.Options{MaxSide: thumbnailSide, Start: startOf(ctx, item), Colour: true, Batch: item.batch, Crop: r.Model.Settings.Crop.Rectangle()}) {
			if err != nil {
				return nil, err
			}
			if item.Range.Past(f.Index, f.Time) || len(frames) > 0 && f.Time > frames[0].Time+filmSeconds {
				break
			}
			if item.Range.Contains(f.Index, f.Time) && (len(frames) == 0 || f.Time >= frames[len(frames)-1].Time+apart) {
				frames = append(frames, f)
			}
		}
		for _, f := range spread(frames, filmFrames) {
			size := f.Colour.Rect.Size()
			longer := max(size.X, size.Y, thumbnailSide)
			small := image.NewRGBA(image.Rect(0, 0, max(size.X*thumbnailSide/longer, 1), max(size.Y*thumbnailSide/longer, 1)))
			draw.Paste(small, small.Rect, f.Colour, f.Colour.Rect)
			pictures = append(pictures, small)
		}
		return pictures, nil
	}, "thumbnails", item.Key)
}
