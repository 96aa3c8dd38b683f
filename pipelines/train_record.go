package pipelines

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/internal/files"
)

// recordName is the file, in a run's folder, that says where its training clips or images are.
const recordName = "rows.json"

// A record is what a run was trained on. A run on a table has none.
type record struct {
	Rows []recordedRow `json:"rows"`
	// Boxes is the location of the figure boxes, if any were given.
	Boxes string `json:"boxes,omitempty"`
}

type recordedRow struct {
	dataset.Row
	// ID is the row's key from extract.Identify, which changes if its file does.
	ID string
}

// record lists the rows that the model was trained on.
func (t *trainer) record(boxes string) (r record, err error) {
	for _, c := range slices.Concat(t.trained, t.resting) {
		r.Rows = append(r.Rows, recordedRow{c.Row, t.identity(c.Row).Key})
	}
	if boxes != "" {
		r.Boxes, err = files.Abs(boxes)
	}
	return r, err
}

// readJSON reads one of the files in a run's folder. The error wraps fs.ErrNotExist if it is absent.
func readJSON[T any](ctx context.Context, location string) (value T, err error) {
	text, err := files.Read(ctx, location)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(text, &value); err != nil {
		return value, fmt.Errorf("%s is damaged: %w", location, err)
	}
	return value, nil
}
