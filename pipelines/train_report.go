package pipelines

import (
	"context"
	"io"
	"slices"
	"strings"

	"example.com/kinema/features/efros"
	"example.com/kinema/internal/report"
	"example.com/kinema/internal/setting"
	"example.com/kinema/internal/store"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/metrics"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/kernels"
)

// evidence is what a trainer gathers for its report alone.
type evidence struct {
	command, warnings []string
	scored            scoring
	// In the kernel family, x has the vectors of the training rows, and doubts is what cross-validation made of the first.
	x      kernels.Rows
	doubts []metrics.Doubt
}

// What becomes of a row that cannot be used.
const (
	leftOut      = "left out of training"
	countedWrong = "counted as wrong"
)

// overheard is a monitor that also keeps the warnings, but for those of skipped rows, which a report lists apart.
type overheard struct {
	Monitor
	warnings *[]string
}

func (o overheard) Warn(text string) {
	const most = 20
	if !strings.Contains(text, leftOut) && !strings.Contains(text, countedWrong) && len(*o.warnings) < most {
		*o.warnings = append(*o.warnings, text)
	}
	o.Monitor.Warn(text)
}

// explain looks for wrong labels, and makes the report.
func (t *trainer) explain(ctx context.Context, m *model.Model) (output, error) {
	t.Monitor.Begin("report", "pages", 0)
	if err := t.suspect(ctx, m); err != nil {
		return output{}, err
	}
	run := &report.Run{
		Model: m, Data: t.data.Source, Grouping: t.testData.Grouping,
		Command: t.command, Settings: setting.Words(m.Settings, model.Settings{}), Versioned: slices.Index(t.command, "retrain") == 1,
		Choices: t.metrics.Choices, Warnings: t.warnings, Doubts: t.doubts, Cache: t.stage.Cache,
		Motion: func(ctx context.Context, key string) (efros.Stream, error) {
			return extract.LoadMotion(ctx, t.stage.Cache, key)
		},
		Vectors: func(ctx context.Context, n int) (training, scored [][]float32, err error) {
			if training, err = t.x.First(n).Load(ctx, t.stage.Cache); err != nil || t.metrics.Estimate { // held rows are training rows
				return training, nil, err
			}
			scored, err = t.scoredVectors(ctx, m.Vectors, n)
			return training, scored, err
		},
	}
	for _, c := range t.trained {
		run.Training = append(run.Training, report.Item{Row: c.Row, Key: c.Key})
	}
	for _, s := range t.metrics.Skipped {
		run.Skipped = append(run.Skipped, report.Skipped(s))
	}
	for _, c := range t.metrics.Candidates {
		setting := c
		setting.Accuracy, setting.Brier = t.chosen.Accuracy, t.chosen.Brier
		if setting == t.chosen { // a setting that is tried twice, from different starts, gets slightly different figures
			c = t.chosen
		}
		run.Trials = append(run.Trials, report.Trial{Name: c.String(), Accuracy: c.Accuracy, Brier: c.Brier, Chosen: c == t.chosen})
	}
	for _, s := range t.metrics.Solver {
		run.Stages = append(run.Stages, s.stage())
	}
	if s := t.metrics.Scores; s != nil {
		run.Scored = s.details
		run.Scored.Estimate = t.metrics.Estimate
	}
	page, err := report.Render(ctx, run)
	if err != nil {
		return output{}, err
	}
	t.Monitor.End(ReportName)
	return output{ReportName, func(w io.Writer) error {
		_, err := w.Write(page)
		return err
	}}, nil
}

// scoredVectors returns what the classifier sees of the first n scored rows. One that it cannot take is nil.
func (t *trainer) scoredVectors(ctx context.Context, v *model.Vectors, n int) (rows [][]float32, _ error) {
	for _, f := range t.scored.features {
		if len(rows) >= n {
			return rows[:n], nil
		}
		if f.Fault != "" {
			rows = append(rows, nil)
			continue
		}
		some, err := store.Load[matrix.Dense](ctx, t.stage.Cache, store.Key(f.Key))
		if err != nil {
			return nil, err
		}
		for _, row := range some.RowViews() {
			if v.CheckRow(row) != nil {
				row = nil
			} else {
				v.Prepare(row)
			}
			rows = append(rows, row)
		}
	}
	return rows, nil
}
