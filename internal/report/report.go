// Package report writes the page that explains a run. It is one HTML file that loads nothing and has no script.
//
// Every list on it has a limit, so that its size and cost hardly grow with the rows and classes. Each section is a
// type in its own file, which a template of the same name shows. Users' text passes only through html/template.
package report

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"html/template"
	"strings"
	"sync"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/efros"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/metrics"
	"example.com/kinema/model"
)

// Run is all that a report says of a training run.
type Run struct {
	Model *model.Model
	// Data is the data's location, and Grouping completes "grouped by" for the rows that are scored.
	Data, Grouping string
	// Command repeats the run, and Settings are the model's as flags. Both are words that are yet to be quoted.
	Command, Settings []string
	// Versioned says that the model is a version in a registry, and so depends on the earlier ones.
	Versioned         bool
	Choices, Warnings []string

	// Training has the rows that the model was trained on, and Doubts an entry for each of the first of them.
	Training []Item
	Doubts   []metrics.Doubt
	// Skipped lists the training rows that could not be used.
	Skipped []Skipped
	// Scored is nil if nothing was.
	Scored *Scored
	Trials []Trial
	Stages []Stage

	// Cache is the location of the store that keeps the pictures.
	Cache string
	// Motion returns a clip's motion, in the part family.
	Motion func(ctx context.Context, key string) (efros.Stream, error)
	// Vectors returns, in the kernel family, what the classifier sees of at most n of the first training and scored rows.
	// A row that has no vector is nil.
	Vectors func(ctx context.Context, n int) (training, scored [][]float32, err error)
}

// Item is a row with the key of its features, which changes with the file's content.
type Item struct {
	dataset.Row
	Key string

	batch *video.Batch
}

func (i *Item) item() *Item { return i }

// Skipped is a row that could not be used.
type Skipped struct{ Path, Range, Label, Cause string }

// page is what the templates see. A section that is nil or empty is left out.
type page struct {
	*Run
	// Unit is "clips", "images" or "rows".
	Unit               string
	Headline           *headline
	Confusions         []confusion
	Classes            list[class]
	Mistakes, Suspects *examples
	Parts              *gallery
	Reliability        *reliability
	Selection          list[Trial]
	Convergence        []progress
	Left               list[Skipped]
}

// Render returns the page. Only a cancelled context makes it fail: where a picture cannot be had, the page says why.
func Render(ctx context.Context, r *Run) ([]byte, error) {
	p := page{Run: r, Unit: strings.TrimPrefix(string(r.Model.Input()), "table "), Selection: selection(r.Trials), Convergence: convergence(r.Stages)}
	var left []Skipped
	if s := r.Scored; s != nil {
		p.Headline, p.Confusions, p.Classes = s.headline(), s.confusions(p.Unit), s.classes()
		p.Mistakes, left = r.mistakes(ctx), s.unscored()
	}
	for _, s := range r.Skipped {
		s.Cause += "; left out of training"
		left = append(left, s)
	}
	p.Suspects, p.Parts, p.Reliability, p.Left = r.suspects(ctx), r.gallery(ctx), r.reliability(ctx), listOf(left, 20, 200)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err := templates().ExecuteTemplate(&text, "page.html", p)
	return bytes.ToValidUTF8(text.Bytes(), []byte("\uFFFD")), err
}

//go:embed templates
var sources embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"percent": percent, "count": count, "shell": shell,
		"hundredths": func(share float64) string { return fmt.Sprintf("%.1f", 100*share) },
		"minus":      func(a, b float64) float64 { return a - b },
	}).ParseFS(sources, "templates/*"))
})

// A list is the first of some items, which are in view, and the next, which unfold. The rest are only counted.
type list[T any] struct {
	Shown, Folded  []T
	Total, Omitted int
}

func listOf[T any](items []T, shown, most int) list[T] {
	kept := first(items, most)
	if len(kept) <= shown+shown/4 { // a few are not worth a click
		shown = len(kept)
	}
	return list[T]{kept[:shown], kept[shown:], len(items), len(items) - len(kept)}
}

func first[T any](items []T, n int) []T { return items[:min(len(items), n)] }

// spread returns at most n items, evenly spaced, each from the middle of its stretch.
func spread[T any](items []T, n int) (some []T) {
	n = min(n, len(items))
	for i := range n {
		some = append(some, items[(2*i+1)*len(items)/(2*n)])
	}
	return some
}
