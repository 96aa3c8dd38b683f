package pipelines

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
)

// trainedOn counts the rows that a run was trained on, and warns of them. It returns nil if the run has no record.
// The rows are seen through one crop, and were trained on through another.
func (d *driver) trainedOn(ctx context.Context, run string, rows []dataset.Row, seen, trained model.Crop) (*int, error) {
	var past footage
	if err := past.readRecord(ctx, run); err != nil {
		if !errors.Is(err, ErrNoFootage) {
			d.Monitor.Warn(fmt.Sprintf("%v; these rows may have been trained on", err))
		}
		return nil, ctx.Err()
	}
	if seen != trained && trained != (model.Crop{}) && !seen.Rectangle().Overlaps(trained.Rectangle()) {
		return new(0), nil // another arena
	}
	known, before, now := map[string]bool{}, map[string][]extract.Clip{}, map[string][]extract.Clip{}
	for i, r := range past.rows {
		known[past.recorded[i]], before[r.Path] = true, append(before[r.Path], extract.Clip{Range: r.Range})
	}
	for _, r := range rows {
		now[r.Path] = append(now[r.Path], extract.Clip{Range: r.Range})
	}
	counts, err := parallel.Map(ctx, slices.Collect(maps.Keys(now)), func(path string) (int, error) {
		// A range was trained on if its identity is known: so a copy counts, and a file that has changed does not.
		clips := slices.Concat(now[path], before[path])
		identities, err := extract.Identities(ctx, d.stage.Cache, extract.File{Path: path, Clips: clips, Crop: trained.Rectangle()})
		var used []dataset.Range
		for i, identity := range identities {
			if known[identity.Key] {
				used = append(used, clips[i].Range)
			}
		}
		return count(now[path], func(c extract.Clip) bool {
			return slices.ContainsFunc(used, func(r dataset.Range) bool {
				return !r.Past(c.Range.StartFrame, c.Range.Start) && !c.Range.Past(r.StartFrame, r.Start)
			})
		}), err
	})
	total := 0
	for _, n := range counts {
		total += n
	}
	if err == nil && total > 0 {
		d.Monitor.Warn(fmt.Sprintf("the model was trained on %d of these %d rows, so the figures flatter it; score recordings that it has not seen", total, len(rows)))
	}
	return &total, err
}
