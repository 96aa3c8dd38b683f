package pipelines

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"example.com/kinema/internal/store"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/mmhcrf"
	"example.com/kinema/learn/svm"
	"example.com/kinema/transforms/stage"
)

// A solverState is where the final model's solver stopped, if it is one that can go on from there.
type solverState struct {
	Latent   *mmhcrf.State
	Machines *svm.Machines
}

// stateFormat changes only when an earlier release's state can no longer be read. A state is only
// a start, so it serves a solver of any other version.
const stateFormat = "3 1"

// seal covers the format too, so that a state in another is not believed.
func seal(state []byte) []byte {
	hash := sha256.New()
	fmt.Fprintln(hash, stateFormat)
	hash.Write(state)
	return hash.Sum(nil)
}

func (s solverState) sealed() ([]byte, error) {
	state, err := stage.Encode(s)
	return append(state, seal(state)...), err
}

// unseal returns the zero state for a file that is missing, damaged or in another format.
func unseal(file []byte) (s solverState) {
	if size := len(file) - sha256.Size; size > 0 && bytes.Equal(file[size:], seal(file[:size])) {
		if s, err := stage.Decode[solverState](file[:size]); err == nil {
			return s
		}
	}
	return solverState{}
}

// warm reports whether a model of these classes can start from the earlier version's solution. A nil inheritance cannot.
func (i *inheritance) warm(classes []string) bool {
	return i != nil && i.rows != nil && slices.Equal(classes, i.model.Classes)
}

// pastRow returns the place that a clip of fit had in the earlier version, and its record there.
func (i *inheritance) pastRow(c clip) (place int, row pastRow, found bool) {
	if i == nil || c.ID >= len(i.past) {
		return 0, pastRow{}, false
	}
	return i.past[c.ID], i.rows[i.past[c.ID]], true
}

// machines returns the earlier version's α for these clips, with zero for new and relabelled ones, or nil.
func (i *inheritance) machines(clips []clip) *svm.Machines {
	old := i.solver.Machines
	if old == nil || old.Coefficients.Cols != len(i.rows) {
		return nil
	}
	start := &svm.Machines{Coefficients: matrix.New(old.Coefficients.Rows, len(clips))}
	for j, c := range clips {
		if place, row, found := i.pastRow(c); found && row.Label == c.Label {
			for machine := range start.Coefficients.Rows {
				start.Coefficients.Row(machine)[j] = old.Coefficients.Row(machine)[place]
			}
		}
	}
	return start
}

// handOver puts a solver's starting point in the cache, and returns its key.
func handOver[T any](ctx context.Context, d *driver, start *T) (string, error) {
	if start == nil {
		return "", nil
	}
	data, err := stage.Encode(*start)
	if err != nil {
		return "", err
	}
	key := store.KeyOf("start", seal(data))
	return string(key), store.Save(ctx, d.stage.Cache, key, *start)
}
