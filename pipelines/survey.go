package pipelines

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/table"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/store"
)

// A survey is all that can be known of a request's data without opening a clip.
type survey struct {
	// asked stands for the settings and the rows, and boxes for what the boxes file holds.
	asked, boxes store.Key
	// lists are the files that describe the data: a manifest or table, and boxes.
	lists []string
	// stamps has the lists, and every clip that is not known to be changing.
	stamps map[string]stamp
}

// A stamp changes when a file, or a frame in a folder, is written.
type stamp struct {
	Digest store.Key // empty if the file cannot be found
	newest time.Time // zero in a bucket, where a file appears whole
}

func takeSurvey(ctx context.Context, request Retraining) (*survey, error) {
	s, data := new(survey), request.Data
	if info, err := files.Stat(ctx, data.Location); err == nil && !info.Folder {
		s.lists = append(s.lists, data.Location)
	}
	if data.Boxes != "" {
		text, err := files.Read(ctx, data.Boxes)
		if err != nil {
			return nil, err
		}
		s.lists, s.boxes = append(s.lists, data.Boxes), store.KeyOf("boxes", text)
	}
	// The lists are stamped before they are read, so that no change to them can be missed.
	s.stamps = stampAll(ctx, s.lists)
	var rows []dataset.Row
	if !table.Is(data.Location) {
		set, err := dataset.Load(data.Location, data.Options)
		if err != nil {
			return nil, err
		}
		rows = set.Rows
	}
	paths := make([]string, len(rows))
	for i, row := range rows {
		paths[i] = row.Path
	}
	maps.Copy(s.stamps, stampAll(ctx, paths))
	s.asked = store.KeyOf("asked", request.Settings, rows)
	return s, ctx.Err()
}

func stampAll(ctx context.Context, paths []string) map[string]stamp {
	stamps := make(map[string]stamp, len(paths))
	infos, faults := files.StatAll(ctx, paths)
	for i, path := range paths {
		parts, err := infos[i:i+1], faults[i]
		if err == nil && infos[i].Folder {
			parts, err = files.List(ctx, path)
		}
		var s stamp
		if err == nil {
			var facts []any
			for _, part := range parts {
				facts = append(facts, files.Base(part.Location), part.Size, part.Modified.UnixNano(), part.Version)
				if !files.Remote(path) && part.Modified.After(s.newest) {
					s.newest = part.Modified
				}
			}
			s.Digest = store.KeyOf("stamp", facts)
		}
		stamps[path] = s
	}
	return stamps
}

func (s *survey) digest() string { return string(store.KeyOf("stamps", s.asked, s.stamps)) }

// settled reports whether a clip was there when the survey was taken, and has been left alone since.
func (s *survey) settled(path string) bool {
	_, found := s.stamps[path]
	return found
}

// settle waits, if it must, until every file has had that long to change. It drops and returns those that did.
func (s *survey) settle(ctx context.Context, quiet time.Duration) (changing []string, err error) {
	var wait time.Duration
	for _, stamp := range s.stamps {
		wait = max(wait, min(quiet, quiet-time.Since(stamp.newest).Truncate(time.Millisecond).Abs()))
	}
	if wait == 0 {
		return nil, nil
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for path, now := range stampAll(ctx, slices.Collect(maps.Keys(s.stamps))) {
		if now.Digest == s.stamps[path].Digest {
			continue
		}
		if slices.Contains(s.lists, path) {
			return nil, fmt.Errorf("%s is still being written; run again when it is whole", path)
		}
		changing = append(changing, path)
		delete(s.stamps, path)
	}
	slices.Sort(changing)
	return changing, ctx.Err()
}
