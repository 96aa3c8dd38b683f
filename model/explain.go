package model

import (
	"iter"

	"example.com/kinema/features/efros"
	"example.com/kinema/features/plane"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/learn/parts"
)

// Explanation is what the part family makes of one frame. Its rectangles are in shares of the picture's width and
// height, so [plane.Rect.Scale] brings them to any size. They may reach past the edges.
type Explanation struct {
	// Index and Time are the frame's.
	Index int
	Time  float64
	// Found is whether a figure is in view. If not, the rest is zero.
	Found bool
	// Window is where motion was measured, and Class is the frame's vote.
	Window plane.Rect
	Class  int
	// Scores say how well the frame suits each class. Only their differences have a meaning.
	Scores []float32
	// Parts are those of that class. A root filter has none.
	Parts []Part
}

// Part is a patch of the picture with its likeliest hidden label, as in Fig. 1 of Wang and Mori (CVPR 2009).
type Part struct {
	Box   plane.Rect
	Label int
	// Parent is the part that the tree joins it to, or -1 for the first.
	Parent int
}

// Explain yields each frame's class and parts, as [Frames.Classify] finds them.
func (f *Frames) Explain(motions efros.Stream) iter.Seq2[Explanation, error] {
	view := f.View
	if view.Mirror { // done here, to learn which frames were mirrored
		motions, view.Mirror = efros.FaceRight(motions), false
	}
	return func(yield func(Explanation, error) bool) {
		var waiting []efros.Motion // an example comes only once the frames of its context have
		noted := func(yield func(efros.Motion, error) bool) {
			for m, err := range motions {
				if waiting = append(waiting, m); !yield(m, err) {
					return
				}
			}
		}
		addParts := f.PartsOf()
		for x, err := range view.Examples(noted) {
			if err != nil {
				yield(Explanation{}, err)
				return
			}
			m := waiting[0]
			waiting = waiting[1:]
			e := Explanation{Index: m.Index, Time: m.Time}
			if m.Found() {
				e.Found, e.Window = true, m.Window
				e.Class, e.Scores, e.Parts = f.explain(addParts(x), m)
			}
			if !yield(e, nil) {
				return
			}
		}
	}
}

func (f *Frames) explain(x mmhcrf.Example, m efros.Motion) (class int, scores []float32, found []Part) {
	scores = make([]float32, f.Weights.Root.Rows)
	for y := range scores {
		scores[y] = f.score(&x, y)
	}
	if class = matrix.Argmax(scores); f.Parts == nil {
		return class, scores, nil
	}
	labels := f.Weights.Infer(&x, class).Labelling
	patches, parents := x.Hidden.(*parts.Frame).Places(class)
	for j, cells := range patches {
		box := plane.Rect{X: float32(cells.Min.X), Y: float32(cells.Min.Y), W: float32(cells.Dx()), H: float32(cells.Dy())}
		if m.Mirrored {
			box.X = efros.Width - box.X - box.W
		}
		box = box.Scale(m.Window.W/efros.Width, m.Window.H/efros.Height)
		box.X, box.Y = box.X+m.Window.X, box.Y+m.Window.Y
		found = append(found, Part{box, int(labels[j]), parents[j]})
	}
	return class, scores, found
}
