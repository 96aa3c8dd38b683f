package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/kinema/features/dataset"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/store"
)

// A survey is all that can be known of a request's data without opening a clip.
type survey struct {
	// asked stands for the settings and the rows, and boxes for what the boxes file holds.
	asked, boxes store.Key
	// lists are the files that describe the data: labels or a table, class names, and boxes.
	lists []string
	// stamps has the lists, and every clip that is not known to be changing.
	stamps map[string]stamp
}

// A stamp changes when a file, or a frame in a folder, is written. It is zero if the file cannot be found.
type stamp struct {
	Size    int64
	Version string
	// Modified is in Unix nanoseconds. It is zero in a bucket, where a file appears whole.
	Modified int64
}

func takeSurvey(ctx context.Context, request Retraining) (_ *survey, err error) {
	s, data := new(survey), request.Data
	var rows []dataset.Row
	if isTable(data.Location, data.Options) {
		s.lists = []string{data.Location}
	} else {
		set, err := dataset.Read(data.Location, data.Options)
		if err == nil {
			err = cmp.Or(set.Faults...)
		}
		if err != nil {
			return nil, err
		}
		rows, s.lists = set.Rows, set.Lists
	}
	if data.Boxes != "" {
		text, err := files.Read(ctx, data.Boxes)
		if err != nil {
			return nil, err
		}
		s.lists, s.boxes = append(s.lists, data.Boxes), store.KeyOf("boxes", text)
	}
	// A change between reading and stamping is not missed: the next survey is asked for other rows or boxes.
	if s.stamps, err = stampAll(ctx, s.lists); err != nil {
		return nil, err
	}
	paths := make([]string, len(rows))
	for i, row := range rows {
		paths[i] = row.Path
	}
	clips, err := stampAll(ctx, paths)
	maps.Copy(s.stamps, clips)
	s.asked = store.KeyOf("asked", request.Settings, data.Options, rows)
	return s, err
}

func stampAll(ctx context.Context, paths []string) (map[string]stamp, error) {
	stamps := make(map[string]stamp, len(paths))
	infos, faults := files.StatAll(ctx, paths)
	for i, path := range paths {
		if errors.Is(faults[i], files.ErrStorage) {
			return nil, faults[i]
		}
		s := stamp{Size: infos[i].Size, Version: infos[i].Version}
		if faults[i] == nil && !files.Remote(path) {
			s.Modified = infos[i].Modified.UnixNano()
		}
		stamps[path] = s
	}
	return stamps, ctx.Err()
}

func (s *survey) digest() string { return string(store.KeyOf("stamps", s.asked, s.stamps)) }

// settled reports whether a clip was there when the survey was taken, and has been left alone since.
func (s *survey) settled(path string) bool {
	_, found := s.stamps[path]
	return found
}

// distrust keeps a file that is there but cannot be read out of the digest, since mending its permissions changes no stamp.
func (s *survey) distrust(path string) {
	if s.stamps[path] != (stamp{}) {
		delete(s.stamps, path)
	}
}

// settle waits, if it must, until every file has had that long to change. It drops and returns those that did.
func (s *survey) settle(ctx context.Context, quiet time.Duration) (changing []string, err error) {
	var wait time.Duration
	for _, stamp := range s.stamps {
		wait = max(wait, quiet-max(0, time.Since(time.Unix(0, stamp.Modified))))
	}
	if wait == 0 {
		return nil, nil
	}
	select {
	case <-time.After(wait):
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	later, err := stampAll(ctx, slices.Collect(maps.Keys(s.stamps)))
	for path, now := range later {
		if now == s.stamps[path] {
			continue
		}
		if slices.Contains(s.lists, path) {
			return nil, fmt.Errorf("%s is still being written; run again when it is whole", path)
		}
		changing = append(changing, path)
		delete(s.stamps, path)
	}
	slices.Sort(changing)
	return changing, err
}
