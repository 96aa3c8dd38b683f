package pipelines

import (
	"fmt"
	"math"
	"slices"

	"example.com/kinema/model"
	"example.com/kinema/model/registry"
	"example.com/kinema/transforms/predict"
)

// Comparison is how a new version and the current one did on the hold-out, with today's labels.
// It covers the rows of the classes that both know, and each chooses among those classes.
type Comparison struct {
	Classes int `json:"classes"`
	Rows    int `json:"rows"`
	// New and Current count the rows that each got right. Allowed is how many fewer the new one may have.
	New     int `json:"new"`
	Current int `json:"current"`
	Allowed int `json:"allowed"`
	// Gained and Lost are the classes that only the new version knows, and only the current one.
	Gained []string `json:"gained,omitempty"`
	Lost   []string `json:"lost,omitempty"`
}

func (r *retrainer) compare(m *model.Model, current *parent) *Comparison {
	c, shared := new(Comparison), map[string]bool{}
	for _, class := range m.Classes {
		if slices.Contains(current.model.Classes, class) {
			shared[class] = true
		} else {
			c.Gained = append(c.Gained, class)
		}
	}
	c.Classes, c.Lost = len(shared), slices.DeleteFunc(slices.Clone(current.model.Classes), func(class string) bool { return shared[class] })
	// If most of its rows have gone, those that look new may be the same ones, converted or rounded.
	converted := 2*r.result.Changes.Removed > len(current.Training)
	for i, theirs := range current.answers {
		row, ours := r.test[i], r.metrics.answers[i]
		held, known := current.side(r.groupName(row), r.identity(row).Key)
		if seen := known && !held || !known && converted; seen || len(shared) < 2 || !shared[row.Label] || ours.Fault != "" && theirs.Fault != "" {
			continue
		}
		c.Rows++
		if likeliest(m, ours, shared) == row.Label {
			c.New++
		}
		if likeliest(current.model, theirs, shared) == row.Label {
			c.Current++
		}
	}
	c.Allowed = r.policy.allowed(c.Rows)
	return c
}

// allowed returns the tolerance in rows. It is rounded up, so that one row does not reject a version, unless the rows are very few.
func (p Policy) allowed(rows int) int {
	const rounding, few = 1e-9, 10
	if rows < few {
		return int(p.Tolerance*float64(rows) + rounding)
	}
	return int(math.Ceil(p.Tolerance*float64(rows) - rounding))
}

// likeliest returns the best of some classes, or nothing if there is no answer.
func likeliest(m *model.Model, a predict.Answer, among map[string]bool) (label string) {
	best := float32(-1)
	for y, score := range a.Scores {
		if y < len(m.Classes) && among[m.Classes[y]] && score > best {
			label, best = m.Classes[y], score
		}
	}
	return label
}

// judge decides a version's fate, and says why.
func (r *retrainer) judge(m *model.Model, version registry.Version, current *parent) (event registry.Event, reason string) {
	if version.Accuracy == nil {
		r.Monitor.Warn("too few groups to hold any out, so this version has not been checked")
	}
	if current == nil {
		if r.registry.Current.Number > 0 {
			return registry.Promoted, "the current version cannot be read"
		}
		return registry.Promoted, "it is the first version"
	}
	c, worse := r.compare(m, current), false
	r.result.Comparison, reason = c, fmt.Sprintf("no held-out row can compare it with version %d", current.Number)
	switch {
	case c.Rows > 0:
		reason = fmt.Sprintf("it is right on %d of %d held-out rows, and version %d on %d", c.New, c.Rows, current.Number, c.Current)
		if worse = c.New < c.Current-c.Allowed; worse {
			reason += fmt.Sprintf("; the tolerance allows %d fewer", c.Allowed)
		}
	case current.Accuracy != nil && version.Accuracy == nil:
		worse, reason = true, reason+", which had a hold-out"
	case current.Accuracy != nil:
		worse = (*current.Accuracy-*version.Accuracy)*float64(len(r.test)) > float64(r.policy.allowed(len(r.test)))+1e-6
		reason += fmt.Sprintf("; on their own hold-outs, its accuracy is %.3f against %.3f", *version.Accuracy, *current.Accuracy)
	}
	if len(c.Gained) > 0 {
		reason += fmt.Sprintf("; it has the new classes %q", c.Gained)
	}
	if len(c.Lost) > 0 {
		reason += fmt.Sprintf("; it lacks the classes %q", c.Lost)
		r.Monitor.Warn(fmt.Sprintf("the new version lacks the classes %q, which version %d has", c.Lost, current.Number))
	}
	if r.result.Refit != "" {
		reason += "; it was trained from nothing, because " + r.result.Refit
	}
	if worse {
		return registry.Rejected, reason
	}
	return registry.Promoted, reason
}
