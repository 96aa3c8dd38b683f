package pipelines

import (
	"fmt"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/model"
)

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
	e.fit = make([]clip, 0, len(t.fit))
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
	if e.classes, err = t.classes(rowsOf(e.fit, e.held, e.resting), "usable training rows"); err != nil {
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
