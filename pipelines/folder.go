package pipelines

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"example.com/kinema/internal/files"
	"example.com/kinema/model"
	"example.com/kinema/model/registry"
)

// MetricsName is the name of the file, in a run's folder, that holds its [Metrics].
const MetricsName = "metrics.json"

// ReportName is the name of the page, in a run's folder, that explains the run.
const ReportName = "report.html"

// unfinishedName marks a folder whose files are being written, so that a run which was killed then may be repeated.
const unfinishedName = ".kinema-unfinished"

// runFiles are all that a run's folder may be given.
var runFiles = []string{model.FileName, MetricsName, ReportName, recordName}

// ErrOccupied means that training would replace a run's files, and was not asked to.
var ErrOccupied = errors.New("already exists")

// A runFolder is where a run's results go.
type runFolder struct {
	path  string
	force bool
}

// An output is one of a run's files.
type output struct {
	name  string
	write func(io.Writer) error
}

func jsonOutput(name string, value any) output {
	return output{name, func(w io.Writer) error { return WriteJSON(w, value) }}
}

// checkFree returns an error if the results would replace something that they may not.
func (r runFolder) checkFree(ctx context.Context) error {
	if versions, err := registry.Open(ctx, r.path); err == nil && versions.Current.Number > 0 {
		return fmt.Errorf("%s is a registry, which only retrain may write to", r.path)
	}
	if unfinished, err := files.Exists(ctx, files.Join(r.path, unfinishedName)); unfinished || r.force || err != nil {
		return r.unwritable(err)
	}
	for _, name := range runFiles {
		if found, err := files.Exists(ctx, files.Join(r.path, name)); found {
			return fmt.Errorf("%s %w", files.Join(r.path, name), ErrOccupied)
		} else if err != nil {
			return r.unwritable(err)
		}
	}
	return nil
}

// check finds out, before the work, whether the results may and can be written. It leaves nothing behind.
func (r runFolder) check(ctx context.Context) error {
	if err := r.checkFree(ctx); err != nil {
		return err
	}
	nearest := r.path // a bucket has no folders to make
	for !files.Remote(nearest) && nearest != files.Dir(nearest) {
		if found, _ := files.Exists(ctx, nearest); found {
			break
		}
		nearest = files.Dir(nearest)
	}
	probe := files.Join(nearest, ".kinema-probe")
	if err := files.Write(ctx, probe, func(io.Writer) error { return nil }); err != nil {
		return r.unwritable(err)
	}
	return files.Remove(ctx, probe)
}

// unwritable words a failure in terms of the folder, and is nil if err is.
func (r runFolder) unwritable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: the run cannot be written there: %w", r.path, files.Cause(err))
}

// write replaces the run's files. The model is there throughout, old or new, and never beside another's figures.
func (r runFolder) write(ctx context.Context, m *model.Model, others ...output) error {
	if err := r.checkFree(ctx); err != nil {
		return err
	}
	if err := files.MakeFolder(ctx, r.path); err != nil {
		return err
	}
	marker := files.Join(r.path, unfinishedName)
	if err := files.Write(ctx, marker, func(io.Writer) error { return nil }); err != nil {
		return err
	}
	for _, name := range runFiles[1:] {
		if err := files.Remove(ctx, files.Join(r.path, name)); err != nil {
			return err
		}
	}
	for _, o := range append([]output{{model.FileName, m.Write}}, others...) {
		if err := files.Write(ctx, files.Join(r.path, o.name), o.write); err != nil {
			return err
		}
	}
	return files.Remove(ctx, marker)
}

// WriteJSON writes [Metrics] or [Scores] as metrics.json has them.
func WriteJSON(w io.Writer, figures any) error {
	text := json.NewEncoder(w)
	text.SetIndent("", "  ")
	return text.Encode(figures)
}
