package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/recording"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/parallel"
	"example.com/kinema/internal/store"
)

// Options are the settings of [Report.Open]. The zero value works.
type Options struct {
	// Cache is the location of the store that remembers files' hashes. Empty means the user's cache folder.
	Cache string
	// Done, if it is not nil, is called for each file, from any goroutine.
	Done func()
}

// A file is a clip or an image, with its rows.
type file struct {
	rows    []dataset.Row
	fault   error     // of the whole file
	faults  []error   // of each row
	seconds []float64 // of each row
	content string    // equal for identical files, and empty for one that has no copy
}

// Open adds to a report what the files of its rows show. It decodes only small ones, so it can miss damage within a large one.
func (r *Report) Open(ctx context.Context, rows []dataset.Row, o Options) error {
	var all []*file
	var paths []string
	byPath := map[string]*file{}
	for _, row := range rows {
		if byPath[row.Path] == nil {
			byPath[row.Path] = new(file)
			all, paths = append(all, byPath[row.Path]), append(paths, row.Path)
		}
		byPath[row.Path].rows = append(byPath[row.Path].rows, row)
	}
	cache, err := store.Open(ctx, o.Cache)
	if err != nil {
		return err
	}
	infos, _ := files.StatAll(ctx, paths) // Measuring meets the same errors.
	sizes := map[int64]int{}
	for _, info := range infos {
		sizes[info.Size]++
	}
	batches := video.Batches(paths)
	err = parallel.For(ctx, len(all), func(i int) (err error) {
		if o.Done != nil {
			defer o.Done()
		}
		f := all[i]
		if err := f.measure(ctx, batches[i]); err != nil || f.fault != nil || sizes[infos[i].Size] == 1 {
			return err
		}
		f.content, err = cache.Fingerprint(ctx, paths[i])
		if fault, ok := errors.AsType[*fs.PathError](err); ok {
			f.fault, err = fault.Err, nil
		}
		return err
	})
	if err != nil {
		return err
	}
	for _, f := range all {
		r.addFile(f)
	}
	r.addCopies(all)
	return nil
}

func (f *file) measure(ctx context.Context, batch *video.Batch) error {
	index, err := dataset.MeasureIn(ctx, f.rows[0].Path, batch)
	if fault, ok := errors.AsType[*video.Error](err); ok {
		f.fault = fault.Err
		return nil
	} else if err != nil {
		return err
	}
	chunks := recording.File{}.Chunks(index)
	for _, row := range f.rows {
		_, fault := recording.Touched(chunks, row.Range)
		if errors.Is(fault, recording.ErrNoFrame) {
			fault = fmt.Errorf("%w; the file has %d frames and lasts %.1f s", fault, len(index.Times), dataset.Range{}.Seconds(index))
		}
		f.faults, f.seconds = append(f.faults, fault), append(f.seconds, row.Range.Seconds(index))
	}
	return nil
}

func (r *Report) addFile(f *file) {
	if errors.Is(f.fault, fs.ErrNotExist) {
		f.fault = fmt.Errorf("%w; looked for %s", f.fault, f.rows[0].Path)
	}
	if f.fault != nil {
		r.Add(Unreadable, "%s: %v", f.rows[0].Place(), f.fault)
		return
	}
	toMillis := func(seconds float64) float64 { return math.Round(seconds*1000) / 1000 }
	for i, row := range f.rows {
		if f.faults[i] != nil {
			r.Add(PastEnd, "%s: %v: %v", row.Place(), row.Range, f.faults[i])
			continue
		}
		class, seconds := r.class(row.Label), toMillis(f.seconds[i])
		class.Shortest, class.Longest = min(cmp.Or(class.Shortest, seconds), seconds), max(class.Longest, seconds)
		class.Seconds, r.Seconds = toMillis(class.Seconds+seconds), toMillis(r.Seconds+seconds)
	}
}

func (r *Report) addCopies(all []*file) {
	var rows []dataset.Row
	contents := map[string]string{}
	for _, f := range all {
		rows, contents[f.rows[0].Path] = append(rows, f.rows...), f.content
	}
	reported := map[string]bool{}
	for i, fault := range dataset.Copies(rows, func(path string) string { return contents[path] }) {
		if fault != "" && !reported[rows[i].Path] {
			r.Add(Copy, "%s: %s", rows[i].Place(), fault)
			reported[rows[i].Path] = true
		}
	}
	first := map[string]*file{}
	for _, f := range all {
		if other := first[f.content]; other == nil {
			first[f.content] = f
		} else if f.content != "" && !reported[f.rows[0].Path] && !reported[other.rows[0].Path] {
			r.Notes = append(r.Notes, fmt.Sprintf("%s is a copy of %s", f.rows[0].Name, other.rows[0].Name))
		}
	}
}
