package pipelines

import (
	"fmt"

	"example.com/kinema/internal/report"
	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/model"
)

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

func (s Solved) stage() report.Stage {
	stage := report.Stage{Name: s.Stage, Converged: s.Converged, Rounds: s.Rounds}
	// Both lists end at the last round.
	points := func(values []float64) (points []report.Point) {
		for i, value := range values {
			points = append(points, report.Point{Round: max(s.Rounds+1-len(values), 0) + i, Value: value})
		}
		return points
	}
	stage.Gaps, stage.Objectives = points(s.Gaps), points(s.Objectives)
	if len(s.Objectives) == 0 {
		for _, o := range s.Outer {
			stage.Objectives = append(stage.Objectives, report.Point{Round: o.Round, Value: o.Objective})
		}
	}
	return stage
}
