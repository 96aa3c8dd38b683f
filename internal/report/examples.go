package report

import (
	"cmp"
	"context"
	"slices"

	"example.com/kinema/features/video"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/learn/metrics"
	"example.com/kinema/model"
)

const (
	// pictured is how many rows of a list get pictures. Each clip's cost one start of ffmpeg.
	pictured = 6
	// listed is how many get a line.
	listed = 100
)

// examples are rows that the model gives another class than their label, the strongest case first.
type examples struct {
	// Cards have pictures.
	Cards []example
	list[example]
	// Of counts the rows that were looked at.
	Of int
}

type example struct {
	Item
	Said string
	// Strength is in 0..1.
	Strength float64
	Film     film
}

// mistakes lists the wrong answers. The worst is the one whose score is furthest ahead of the label's.
func (r *Run) mistakes(ctx context.Context) *examples {
	var found []example
	for _, a := range r.Scored.Answers {
		if a.Fault == "" && !a.right() {
			found = append(found, example{Item: a.Item, Said: r.Model.Classes[a.Class], Strength: metrics.DoubtOf(a.Scores, a.Truth).Strength})
		}
	}
	return r.examples(ctx, found, len(r.Scored.Answers))
}

func (r *Run) suspects(ctx context.Context) *examples {
	if len(r.Doubts) == 0 {
		return nil
	}
	var found []example
	for i, d := range r.Doubts {
		if d.Serious() {
			found = append(found, example{Item: r.Training[i], Said: r.Model.Classes[d.Rival], Strength: d.Strength})
		}
	}
	return r.examples(ctx, found, len(r.Doubts))
}

func (r *Run) examples(ctx context.Context, found []example, of int) *examples {
	slices.SortFunc(found, func(a, b example) int {
		return cmp.Or(cmp.Compare(b.Strength, a.Strength), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Name, b.Name))
	})
	e := &examples{Of: of}
	if r.Model.Input() == model.Rows {
		e.list = listOf(found, 10, listed)
		return e
	}
	e.Cards = first(found, pictured)
	e.list = listOf(found[len(e.Cards):], 0, listed-pictured)
	e.Total = len(found)
	each(ctx, e.Cards, func(x *example) { x.Film = r.thumbnails(ctx, x.Item) })
	return e
}

// each completes every item, on all cores. [Render] notices a cancellation.
func each[T any, P interface {
	*T
	item() *Item
}](ctx context.Context, items []T, complete func(P)) {
	paths := make([]string, len(items))
	for i := range items {
		paths[i] = P(&items[i]).item().Path
	}
	for i, batch := range video.Batches(paths) {
		P(&items[i]).item().batch = batch
	}
	_ = parallel.For(ctx, len(items), func(i int) error {
		complete(&items[i])
		return nil
	})
}
