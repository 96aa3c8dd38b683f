package pipelines

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"

	"example.com/kinema/internal/files"
	"example.com/kinema/model"
	"example.com/kinema/model/registry"
	"example.com/kinema/transforms/predict"
)

// A version's folder has these beside a run's files.
const (
	lineageName = "lineage.json"
	// solverName holds the solver's last state. It only saves time, so a file that cannot be used is passed over.
	solverName = "solver.gob"
)

// A lineage is what the next version needs to know of this one.
type lineage struct {
	// Settings are as they were asked for.
	Settings model.Settings `json:"settings"`
	// Fitted is how many rows the last version that was trained from nothing had, and Churn how many have changed since.
	Fitted int `json:"fitted"`
	Churn  int `json:"churn"`
	// Training is in the solver's order.
	Training []pastRow `json:"training"`
	Held     []pastRow `json:"held"`
	// Unusable has the IDs of the rows that turned out to be.
	Unusable []string `json:"unusable,omitempty"`
}

type pastRow struct {
	// ID stands for the row's content.
	ID    string `json:"id"`
	Label string `json:"label"`
	Group string `json:"group"`
	// Band is the number of the kernel's band of blocks that has the row.
	Band int `json:"band,omitempty"`
}

// A parent is the current version, as a run finds it.
type parent struct {
	registry.Version
	lineage
	model  *model.Model
	solver []byte
	// held says, for each group and each ID, whether it was held out.
	held, unusable map[string]bool
	// answers are for today's hold-out, unless it cannot read that.
	answers []predict.Answer
}

// loadParent returns nil if the registry is empty, or if its current version cannot be read and is to be replaced.
func (r *retrainer) loadParent(ctx context.Context) (p *parent, err error) {
	if r.registry.Current.Number == 0 {
		return nil, nil
	}
	p = &parent{Version: r.registry.Current, held: map[string]bool{}, unusable: map[string]bool{}}
	folder := r.registry.Folder(p.Version)
	if p.model, err = model.Load(folder); err == nil {
		p.lineage, err = readJSON[lineage](ctx, files.Join(folder, lineageName))
	}
	switch {
	case errors.Is(err, files.ErrStorage):
		return nil, err
	case err != nil && r.request.Refit:
		r.Monitor.Warn(err.Error())
		return nil, ctx.Err()
	case err != nil:
		return nil, fmt.Errorf("the current version, %d, cannot be read; roll back to another, or replace it with --refit: %w", p.Number, err)
	}
	if p.model.Input() != r.data.input {
		return nil, fmt.Errorf("%s holds %s, but the registry's model is of %s", r.data.Source, r.data.input, p.model.Input())
	}
	for _, row := range p.Held {
		p.held[row.Group], p.held[row.ID] = true, true
	}
	for _, row := range p.Training {
		p.held[row.Group], p.held[row.ID] = false, false
	}
	delete(p.held, "")
	for _, id := range p.Unusable {
		p.unusable[id] = true
	}
	if p.solver, err = files.Read(ctx, files.Join(folder, solverName)); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return p, err
}

// side says whether the version held a row out, going by its group or, failing that, its content. A nil parent knows nothing.
func (p *parent) side(group, id string) (held, known bool) {
	if p == nil {
		return false, false
	}
	if held, known = p.held[group]; !known {
		held, known = p.held[id]
	}
	return held, known
}

// legacy returns the files from which the next version can go on.
func (r *retrainer) legacy(current *parent) ([]output, error) {
	l := lineage{Settings: r.settings, Fitted: len(r.trained)}
	if r.result.Refit == "" {
		l.Fitted, l.Churn = current.Fitted, current.Churn+r.result.Changes.total()
	}
	trained := map[string]bool{}
	for _, c := range r.trained {
		trained[r.identity(c.Row).Key] = true
		l.Training = append(l.Training, pastRow{r.identity(c.Row).Key, c.Label, r.groupName(c.Row), r.bands[c.ID]})
	}
	for _, row := range r.fit {
		if id := r.identity(row).Key; !trained[id] {
			l.Unusable = append(l.Unusable, id)
		}
	}
	for i, row := range r.test {
		id := r.identity(row).Key
		if l.Held = append(l.Held, pastRow{id, row.Label, r.groupName(row), 0}); r.metrics.answers[i].Fault != "" {
			l.Unusable = append(l.Unusable, id)
		}
	}
	outputs := []output{{lineageName, func(w io.Writer) error { return json.NewEncoder(w).Encode(l) }}}
	if r.solved == (solverState{}) {
		return outputs, nil
	}
	state, err := r.solved.sealed()
	return append(outputs, output{solverName, func(w io.Writer) error {
		_, err := w.Write(state)
		return err
	}}), err
}
