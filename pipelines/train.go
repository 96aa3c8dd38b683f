package pipelines

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"cmp"

	"example.com/kinema/features/dataset"
	"example.com/kinema/learn/mmhcrf"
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

// Metrics is what a run's metrics.json holds.
type Metrics struct {
	// Scores is nil if there were no test rows and too few groups to hold any out.
	*Scores
	// Estimate says that there were no test rows. The scores are then those of a second model, on groups
	// that it was not trained on and that had no part in any choice.
	Estimate bool `json:"estimate"`

	Settings model.Settings `json:"settings"`
	// Choices says what was chosen, and why.
	Choices      []string `json:"choices"`
	Grouping     string   `json:"grouping"`
	TrainingRows int      `json:"training_rows"`
	// Skipped lists the training rows that could not be used.
	Skipped []Skipped `json:"skipped"`
	// Suspects lists the training rows that may be mislabelled, the likeliest first.
	Suspects []Suspect `json:"suspects"`
	// Candidates is what cross-validation tried in the kernel family.
	Candidates []Candidate `json:"candidates,omitempty"`
	Solver     []Solved    `json:"solver"`
}

// Solved is a solver's report on one stage of a model.
type Solved struct {
	Stage     string  `json:"stage"`
	Converged bool    `json:"converged"`
	Rounds    int     `json:"rounds"`
	Gap       float64 `json:"gap"`
	// Gaps has the gap after each round from the second, if the solver measures it.
	Gaps []float64 `json:"gaps,omitempty"`
	// Outer is the part family's record of its inner problems.
	Outer []mmhcrf.Outer `json:"outer,omitempty"`
	// Objectives has that of PSKA's Eq. 6 after each round.
	Objectives []float64 `json:"objectives,omitempty"`
	// Sparsity is the share of the training values that a learned adaptation distrusts.
	Sparsity float64 `json:"sparsity,omitempty"`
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

// extracted is a trainer's rows with their features. Only the test clips can have faults.
type extracted struct {
	fit, held, test []clip
	// resting are the training clips of a still class that have no figure. They give the model the class, but no weights.
	resting []clip
	skipped []Skipped
	classes []string
}

// sort divides the clips of [trainer.allRows], and sets the bad training clips aside.
func (t *trainer) sort(clips []clip) (e extracted, err error) {
	for i, c := range clips {
		switch {
		case i >= len(t.fit)+len(t.held):
			e.test = append(e.test, c)
		case c.lacksFigure() && slices.Contains(t.still, c.Label):
			e.resting = append(e.resting, c)
		case c.Fault != "":
			e.skipped = append(e.skipped, skipped(c.Row, c.Fault))
		case i < len(t.fit):
			e.fit = append(e.fit, c)
		default:
			e.held = append(e.held, c)
		}
	}
	if len(e.fit) == 0 {
		e.fit, e.held = e.held, nil
	}
	if len(e.fit) == 0 && len(e.resting) > 0 {
		return e, fmt.Errorf("%s: no training clip has a moving figure; use the method svm", t.data.Source)
	}
	if e.classes, err = t.classes(rowsOf(slices.Concat(e.fit, e.held, e.resting)), "usable training rows"); err != nil {
		t.leaveOut(e.skipped)
	}
	return e, err
}

// adopt records that the model is trained on these clips.
func (t *trainer) adopt(e extracted) {
	t.leaveOut(e.skipped)
	t.trained, t.resting = slices.Concat(e.fit, e.held), e.resting
	t.metrics.TrainingRows = len(t.trained) + len(t.resting)
	var lost []string
	for _, s := range t.metrics.Skipped {
		if !slices.Contains(e.classes, s.Label) && !slices.Contains(lost, s.Label) {
			lost = append(lost, s.Label)
			t.Monitor.Warn(fmt.Sprintf("no training row of %q is usable, so the model will not know that class", s.Label))
		}
	}
}

func (t *trainer) leaveOut(list []Skipped) {
	t.metrics.Skipped = append(t.metrics.Skipped, list...)
	t.warn(list, leftOut)
}

// classes returns the rows' classes, if a model can have that many. what names the rows in a message.
func (t *trainer) classes(rows []dataset.Row, what string) ([]string, error) {
	switch classes := dataset.Classes(rows); {
	case len(classes) == 0:
		return nil, fmt.Errorf("%s: there are no %s", t.data.Source, what)
	case len(classes) == 1:
		return nil, fmt.Errorf("%s: all %s have the label %q, and training needs at least two classes", t.data.Source, what, classes[0])
	case len(classes) > model.MaxClasses:
		return nil, fmt.Errorf("%s: the %s have %d classes, and the limit is %d", t.data.Source, what, len(classes), model.MaxClasses)
	default:
		return classes, nil
	}
}

// report ends a stage of training.
func (t *trainer) report(s Solved) {
	t.metrics.Solver = append(t.metrics.Solver, s)
	status := "converged"
	if !s.Converged {
		status = "stopped at its limit"
		if s.Objectives == nil { // PSKA's few rounds are meant to stop early
			t.Monitor.Warn(s.Stage + ": the solver hit its limit before it converged; a lower cost converges sooner")
		}
	}
	if s.Rounds > 0 {
		status += fmt.Sprintf(" at round %d", s.Rounds)
	}
	if len(s.Outer) > 0 {
		status += fmt.Sprintf(", duality gap %.2f%%", 100*s.Gap)
	}
	t.Monitor.End(status)
}
