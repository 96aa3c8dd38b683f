package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/encode"
	"example.com/kinema/features/table"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/kernels"
	"example.com/kinema/transforms/solve"
	"example.com/kinema/transforms/stage"
)

// A vocabulary is fitted to about sampleRows descriptors, from the first sampleFrames
// frames of sampleClips training clips, or of five a class if that is more.
const (
	sampleRows   = 120000
	sampleClips  = 200
	sampleFrames = 100
)

// fewestForFisher is the fewest training rows for which Fisher vectors are the default. They sum to zero over
// the rows that the mixture was fitted to, so among few rows each is unlike the rest of its class, and cross-validation fails.
const fewestForFisher = 50

// vectors are a trainer's rows as the kernel family sees them.
type vectors struct {
	extracted
	// base says how they were made.
	base model.Vectors
	// x has the vectors of fit, then of held.
	x     kernels.Rows
	width int
	// distances are those that suit the vectors, the likeliest first.
	distances []kernel.Distance
	scored    scoring
}

func (t *trainer) vectors(ctx context.Context) (*vectors, error) {
	if t.data.input == model.Rows {
		return t.tableVectors(ctx)
	}
	encoding, err := t.fitVocabulary(ctx)
	if err != nil {
		return nil, err
	}
	if err := t.findStill(ctx); err != nil {
		return nil, err
	}
	clips, err := t.encode(ctx, encoding, t.allRows())
	if err != nil {
		return nil, err
	}
	v := &vectors{base: model.Vectors{Encoding: encoding}, width: encoding.Vocabulary.Size(), distances: []kernel.Distance{kernel.Linear}}
	if encoding.Vocabulary.Kind == encode.Words {
		v.distances = []kernel.Distance{kernel.Chi2, kernel.L1}
	}
	if v.extracted, err = t.sort(clips); err != nil {
		return nil, err
	}
	v.x, v.scored = t.banded(slices.Concat(v.fit, v.held)), scoringOf(slices.Concat(v.test, v.held))
	return v, nil
}

// banded returns the clips' vectors, and notes their bands. Those that an earlier version
// had stay in its bands, so that a removed clip costs the blocks of only one.
func (t *trainer) banded(clips []clip) (x kernels.Rows) {
	last := 0
	for _, c := range clips {
		_, row, found := t.inherited.pastRow(c)
		x = append(x, kernels.Part{Key: c.Key, Count: 1, Opens: found && row.Band != last})
		last = row.Band
	}
	t.bands = map[int]int{}
	for number, band := range x.Bands() {
		for range band {
			t.bands[clips[len(t.bands)].ID] = number
		}
	}
	return x
}

func (t *trainer) fitVocabulary(ctx context.Context) (*model.Encoding, error) {
	if t.inherited != nil {
		old := t.inherited.model
		if old.Input() == model.Clips { // no sample is drawn, so any class that is new may be still
			t.quiet = slices.DeleteFunc(dataset.Classes(t.fit), func(class string) bool {
				return slices.Contains(old.Classes, class) && !slices.Contains(old.Still, class)
			})
		}
		return old.Vectors.Encoding, nil
	}
	descriptors, err := t.descriptors(ctx)
	if err != nil {
		return nil, err
	}
	s := t.settings
	p := solve.Vocabulary{Descriptors: descriptors, Options: encode.Options{Kind: cmp.Or(s.Encoding, encode.Fisher), Seed: s.Seed}}
	if s.Encoding == "" && len(t.fit) < fewestForFisher {
		p.Options.Kind = encode.Words
		t.choose("words, because Fisher vectors need at least %d training rows", fewestForFisher)
	}
	if p.Options.Kind == encode.Fisher && s.Distance == kernel.Chi2 {
		return nil, errors.New("Fisher vectors have negative values, which the chi2 distance does not allow; use the encoding words") //nolint:staticcheck // a name
	}
	rows := t.fit[:min(len(t.fit), max(sampleClips, 5*len(dataset.Classes(t.fit))))]
	what := extract.Sampling{Descriptors: p.Descriptors, Rows: sampleRows / len(rows), Frames: sampleFrames, Seed: s.Seed}
	clips, err := t.extract(ctx, "sample", rows, nil, func(s beam.Scope, o stage.Options, in beam.PCollection) beam.PCollection {
		return extract.Sample(s, o, what, in)
	})
	if err != nil {
		return nil, err
	}
	if err := t.noteQuietSamples(ctx, clips, descriptors.Features()); err != nil {
		return nil, err
	}
	for _, c := range clips {
		if c.Fault == "" {
			p.Samples = append(p.Samples, c.Key)
		}
	}
	t.Monitor.Begin("vocabulary", "fits", 0)
	solutions, err := solveAll(ctx, t.driver, []solve.Vocabulary{p})
	if err != nil {
		return nil, err
	}
	encoding := solutions[0].state
	t.Monitor.End(fmt.Sprintf("%s vectors of %d values", p.Options.Kind, encoding.Vocabulary.Size()))
	return encoding, nil
}

func (d *driver) encode(ctx context.Context, encoding *model.Encoding, rows []dataset.Row) ([]clip, error) {
	key, err := extract.Prepare(ctx, d.stage.Cache, encoding)
	if err != nil {
		return nil, err
	}
	clips, err := d.extract(ctx, "encode", rows, nil, func(s beam.Scope, o stage.Options, in beam.PCollection) beam.PCollection {
		return extract.Encode(s, o, key, in)
	})
	for i, c := range clips {
		if err := encoding.Descriptors.Input().Accepts(c.Path); err != nil && c.Fault == "" {
			clips[i].Features = extract.Features{ID: c.ID, Fault: err.Error()}
		}
	}
	return clips, err
}

func (t *trainer) tableVectors(ctx context.Context) (v *vectors, err error) {
	columns, chi2 := t.data.table.Columns, t.settings.Distance == kernel.Chi2
	if chi2 {
		if err := cmp.Or(t.data.table.CheckNonNegative(), t.testData.table.CheckNonNegative()); err != nil {
			return nil, err
		}
	}
	v = &vectors{base: model.Vectors{Columns: &columns}, width: columns.Count}
	training := slices.Concat(t.fit, t.held)
	clips := make([]clip, len(training))
	for i, row := range training {
		clips[i].Row, clips[i].ID = row, i
	}
	if v.extracted, err = t.sort(clips); err != nil {
		return nil, err
	}
	rows := t.data.vectorsOf(training)
	counts := looksCounted(rows[:len(t.fit)])
	v.base.Floor = counts && t.settings.Distance == ""
	if old := t.inherited; old.warm(v.classes) {
		v.base.Floor, v.base.Scaling = old.model.Vectors.Floor, old.model.Vectors.Scaling
	} else if t.settings.Scale != model.Unscaled {
		v.base.Scaling = new(table.FitScaling(rows[:len(t.fit)], chi2 || v.base.Floor))
	}
	if v.distances = []kernel.Distance{kernel.L2, kernel.L1, kernel.Linear}; counts {
		v.distances = append(v.distances, kernel.Chi2)
	}
	if v.x, err = kernels.PutRows(ctx, t.stage.Cache, rows, v.base.Prepare); err != nil {
		return nil, err
	}
	v.scored, err = t.stageRows(ctx, t.testData, slices.Concat(t.test, t.held))
	// The cache has the values now, and a large table should not be in memory twice.
	t.data.table, t.data.vectors, t.testData.table, t.testData.vectors = nil, nil, nil, nil
	return v, err
}

// looksCounted reports whether rows are like histograms, for which the χ² distance is
// meant: nothing is negative, one value in twenty is zero, and not all others are 1.
func looksCounted(rows [][]float32) bool {
	var zeros, ones int
	for _, row := range rows {
		for _, x := range row {
			switch {
			case x < 0:
				return false
			case x == 0:
				zeros++
			case x == 1:
				ones++
			}
		}
	}
	all := len(rows) * len(rows[0])
	return 20*zeros >= all && zeros+ones < all
}
