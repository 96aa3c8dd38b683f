package pipelines

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"cmp"

	"example.com/kinema/features/dataset"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
)

// Training is a request to train a model.
type Training struct {
	Out      string `arg:"folder" help:"folder for the model and its figures"`
	Force    bool   `help:"replace a model that is in that folder"`
	Test     string `arg:"DATA" help:"data to score, in place of the test rows"`
	Data     Data
	Settings model.Settings
}

// Check returns an error if the request is wrong whatever the data holds.
func (t Training) Check() error {
	if t.Out == "" {
		return errors.New("out must name a folder for the run")
	}
	if _, err := regexp.Compile(t.Data.GroupPattern); err != nil {
		return fmt.Errorf("the group pattern: %w", err)
	}
	return cmp.Or(t.Data.Check(), t.Settings.Check())
}

// Train fits a model to the training rows, scores it on the test rows, and writes the model, its figures and its report to the run's folder.
func Train(ctx context.Context, request Training, e Execution) (*Metrics, error) {
	if err := request.Check(); err != nil {
		return nil, err
	}
	out := runFolder{request.Out, request.Force}
	if err := out.check(ctx); err != nil {
		return nil, err
	}
	var t *trainer
	err := e.drive(ctx, func(d *driver) error {
		t = newTrainer(d, request.Settings)
		t.command = request.command()
		if err := t.read(request); err != nil {
			return err
		}
		if err := t.divide(ctx, request); err != nil {
			return err
		}
		t.holdForEstimate()
		m, err := t.train(ctx)
		if err != nil {
			return err
		}
		return t.write(ctx, request, m)
	})
	if err != nil {
		return nil, err
	}
	return t.metrics, nil
}

// A trainer carries out one request.
type trainer struct {
	*driver
	settings model.Settings
	metrics  *Metrics

	data, testData *source
	boxes          dataset.Boxes
	// The training rows are fit and held. Every choice is made on fit, whose order makes any prefix a fair
	// sample. Held is empty unless test is: it is then scored for an estimate, and joins only the final fit.
	fit, held, test []dataset.Row
	identities      map[stretch]extract.Features

	// quiet lists the classes that may be stillness, and still those that are.
	quiet, still []string
	// resting is as in [extracted].
	resting []clip

	// inherited is nil unless the model builds on an earlier version.
	inherited *inheritance

	// trained is what the final model was trained on, in the order of fit and held. The next version builds
	// on the rest: the kernel family's choice, each clip's band of blocks by its ID, and the solver's end.
	trained []clip
	chosen  Candidate
	bands   map[int]int
	solved  solverState

	evidence
}

func newTrainer(d *driver, s model.Settings) *trainer {
	t := &trainer{driver: d, settings: s, metrics: &Metrics{Choices: []string{}, Skipped: []Skipped{}}, identities: map[stretch]extract.Features{}}
	d.Monitor, d.crop = overheard{d.Monitor, &t.warnings}, s.Crop
	return t
}

// write fills the run's folder.
func (t *trainer) write(ctx context.Context, request Training, m *model.Model, outputs ...output) error {
	page, err := t.explain(ctx, m)
	if err != nil {
		return err
	}
	outputs = append(outputs, jsonOutput(MetricsName, t.metrics), page)
	if t.data.input != model.Rows {
		r, err := t.record(request.Data.Boxes)
		if err != nil {
			return err
		}
		outputs = append(outputs, jsonOutput(recordName, r))
	}
	return runFolder{request.Out, request.Force}.write(ctx, m, outputs...)
}

// A result is what a family trained.
type result struct {
	// models has the final model and, if rows were held, then the one trained without them.
	models []*model.Model
	// scored is the test rows, or the held rows.
	scored scoring
}

func (t *trainer) train(ctx context.Context) (*model.Model, error) {
	family, err := t.chooseFamily()
	if err != nil {
		return nil, err
	}
	r, err := family(ctx)
	if err != nil {
		return nil, err
	}
	t.markStill(r.models)
	t.metrics.Settings, t.metrics.Estimate = r.models[0].Settings, len(r.models) > 1
	which := "test rows"
	if t.metrics.Estimate {
		which = "held-out groups"
	}
	if t.scored = r.scored; len(r.scored.rows) > 0 {
		t.metrics.Scores, err = t.score(ctx, r.models[len(r.models)-1], r.scored, which)
	}
	return r.models[0], err
}

func (t *trainer) choose(format string, args ...any) {
	t.metrics.Choices = append(t.metrics.Choices, fmt.Sprintf(format, args...))
	t.Monitor.Note(fmt.Sprintf(format, args...))
}

func (t *trainer) allRows() []dataset.Row { return slices.Concat(t.fit, t.held, t.test) }
