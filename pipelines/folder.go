package pipelines

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"example.com/kinema/internal/store"
	"example.com/kinema/model"
)

// MetricsName is the name of the file, in a run's folder, that holds its [Metrics].
const MetricsName = "metrics.json"

// ErrOccupied means that training would replace a run's files, and was not asked to.
var ErrOccupied = errors.New("already exists")

// A runFolder is where a run's results go.
type runFolder struct {
	path  string
	force bool
}

// check finds out, before the work and again after it, whether the results may and can be written. It leaves nothing behind.
func (r runFolder) check() error {
	if err := store.CheckLocal(r.path); err != nil {
		return err
	}
	for _, name := range []string{model.FileName, MetricsName} {
		path := filepath.Join(r.path, name)
		if _, err := os.Lstat(path); err == nil && !r.force {
			return fmt.Errorf("%s %w", path, ErrOccupied)
		}
	}
	nearest := r.path
	for _, err := os.Stat(nearest); errors.Is(err, fs.ErrNotExist) && nearest != filepath.Dir(nearest); _, err = os.Stat(nearest) {
		nearest = filepath.Dir(nearest)
	}
	probe, err := os.CreateTemp(nearest, ".kinema-*")
	if err != nil {
		return fmt.Errorf("%s: the run cannot be written there: %w", r.path, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func (r runFolder) write(m *model.Model, metrics *Metrics) error {
	if err := r.check(); err != nil {
		return err
	}
	if err := os.MkdirAll(r.path, 0o777); err != nil {
		return err
	}
	// The old figures go first, so that they never stand beside the new model.
	figures := filepath.Join(r.path, MetricsName)
	if err := os.Remove(figures); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := m.Save(filepath.Join(r.path, model.FileName)); err != nil {
		return err
	}
	return store.WriteFile(figures, func(w io.Writer) error { return WriteJSON(w, metrics) })
}

// WriteJSON writes [Metrics] or [Scores] as metrics.json has them.
func WriteJSON(w io.Writer, figures any) error {
	text := json.NewEncoder(w)
	text.SetIndent("", "  ")
	return text.Encode(figures)
}
