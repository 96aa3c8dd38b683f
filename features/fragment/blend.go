package fragment

import (
	"cmp"
	"image"
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/matrix"
)

// An Ingredient is a library fragment's part in rebuilding a fragment of another clip.
type Ingredient struct {
	// At is the first frame that it rebuilds.
	At int
	// Clip and Start are the [Fragment]'s.
	Clip, Start int
	Mirrored    bool
	Weight      float32
}

// Recipe returns the ingredients that rebuild a query from its matches in a library, weighted by their similarity.
func Recipe(query Fragment, matches []Match, library []Fragment, gamma float64) []Ingredient {
	recipe := make([]Ingredient, len(matches))
	for i, m := range matches {
		// Only the ratios of a query's weights matter, and these cannot all round to 0.
		m.Distance -= matches[0].Distance
		recipe[i] = Ingredient{query.Start, library[m.Row].Clip, library[m.Row].Start, m.Mirrored, m.similarity(gamma)}
	}
	return recipe
}

// Blend rebuilds a span of a clip's frames once for each recipe. A frame is the weighted mean of the pictures
// that the recipe puts there, of which there must be some. Load returns a library clip's frames, and is called once for each.
func Blend(frames Span, recipes [][]Ingredient, load func(clip int) ([]Frame, error)) ([][]*image.YCbCr, error) {
	// A use is one picture's part in one row of the sums. They are taken by picture, so that each is decoded once.
	type use struct {
		Ingredient
		row int
	}
	var uses []use
	n := frames.End - frames.First
	for r, recipe := range recipes {
		for _, in := range recipe {
			for range Length {
				if in.At >= frames.First && in.At < frames.End {
					uses = append(uses, use{in, r*n + in.At - frames.First})
				}
				in.At, in.Start = in.At+1, in.Start+1
			}
		}
	}
	slices.SortStableFunc(uses, func(a, b use) int { return cmp.Or(a.Clip-b.Clip, a.Start-b.Start) })

	sums, weights := matrix.New(len(recipes)*n, pictureSize), make([]float32, len(recipes)*n)
	straight, reversed := make([]float32, pictureSize), make([]float32, pictureSize)
	var clip []Frame
	for i, u := range uses {
		var err error
		another := i == 0 || u.Clip != uses[i-1].Clip
		if another {
			if clip, err = load(u.Clip); err != nil {
				return nil, err
			}
		}
		if another || u.Start != uses[i-1].Start {
			picture, err := Decode(clip[u.Start].Picture)
			if err != nil {
				return nil, err
			}
			spread(straight, reversed, picture)
		}
		values := straight
		if u.Mirrored {
			values = reversed
		}
		simd.Axpy(sums.Row(u.row), u.Weight, values)
		weights[u.row] += u.Weight
	}

	pictures := make([]*image.YCbCr, sums.Rows)
	for row, sum := range sums.RowViews() {
		pictures[row] = newPicture(Width, Height)
		for _, p := range planes(pictures[row]) {
			narrow(p.Pix, sum, 1/weights[row])
			sum = sum[len(p.Pix):]
		}
	}
	return slices.Collect(slices.Chunk(pictures, n)), nil
}

// spread sets straight to a picture's planes, one after another, and reversed to those of its mirror image.
func spread(straight, reversed []float32, picture *image.YCbCr) {
	for _, p := range planes(picture) {
		simd.Widen(straight[:len(p.Pix)], p.Pix)
		copy(reversed, straight[:len(p.Pix)])
		for row := range slices.Chunk(reversed[:len(p.Pix)], p.W) {
			slices.Reverse(row)
		}
		straight, reversed = straight[len(p.Pix):], reversed[len(p.Pix):]
	}
}

// SquaredError returns the mean squared difference between two pictures of fragments, in grey levels from 0 to 255.
func SquaredError(a, b *image.YCbCr) float64 {
	sum := 0
	for i, level := range a.Y {
		d := int(level) - int(b.Y[i])
		sum += d * d
	}
	return float64(sum) / float64(len(a.Y))
}
