package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"example.com/kinema/features/video"
	"example.com/kinema/internal/parallel"
)

// resolved is what becomes of a recording's rows.
type resolved struct {
	left                 [][]Row // of each row
	bouts                []int
	disputed, background []Row
	seconds              float64 // that are disputed
	unreadable           bool
}

func resolve(ctx context.Context, rows []Row, o Options) (r resolved, err error) {
	t := newTimeline(rows, nil)
	open := slices.ContainsFunc(t.spans, func(s span) bool { return math.IsInf(s.to, 1) })
	if o.Complete || t.mixed && len(rows) > 1 || open && len(t.disputed()) > 0 {
		index, err := Measure(ctx, rows[0].Path)
		if _, r.unreadable = errors.AsType[*video.Error](err); r.unreadable {
			err = nil // It is reported when it is read.
		}
		if err != nil {
			return r, err
		}
		t = newTimeline(rows, index)
	}
	var holes []span
	if !r.unreadable || !t.mixed {
		holes, r.bouts = t.disputed(), t.bouts()
	}
	for i := range rows {
		r.left = append(r.left, t.without(i, holes))
	}
	for _, hole := range holes {
		r.disputed = append(r.disputed, t.part(Row{Path: rows[0].Path, Name: rows[0].Name}, hole))
		if end := min(hole.to, t.end); !math.IsInf(end, 1) {
			r.seconds += max(0, end-hole.from) / t.second
		}
	}
	switch {
	case !o.Complete || r.unreadable:
	case o.WholeBackground:
		for _, g := range t.gaps(t.frame) {
			r.background = append(r.background, t.part(g.row, g.span))
		}
	default:
		r.background = t.background()
	}
	return r, nil
}

// Resolve is the second half of [Load]. It cuts out the time that has several
// labels, joins groups that share frames, and adds the background if labelling is complete.
func (s *Set) Resolve(ctx context.Context, o Options) error {
	if o.Complete {
		s.adoptBackground()
	}
	recordings := s.recordings()
	results, err := parallel.Map(ctx, recordings, func(places []int) (resolved, error) {
		rows := make([]Row, len(places))
		for i, place := range places {
			rows[i] = s.Rows[place]
		}
		return resolve(ctx, rows, o)
	})
	if err != nil {
		return err
	}
	left, bouts := map[int][]Row{}, map[int]string{}
	var disputed, background []Row
	var seconds float64
	for i, r := range results {
		for j, place := range recordings[i] {
			if left[place] = r.left[j]; r.bouts != nil {
				bouts[place] = fmt.Sprint(i, " ", r.bouts[j])
			}
		}
		disputed, background, seconds = append(disputed, r.disputed...), append(background, r.background...), seconds+r.seconds
	}
	var rows []Row
	var keys []string
	for place := range s.Rows {
		parts, cut := left[place]
		if !cut {
			parts = s.Rows[place : place+1]
		}
		rows, keys = append(rows, parts...), append(keys, slices.Repeat([]string{bouts[place]}, len(parts))...)
	}
	if len(rows) == 0 && len(disputed) > 0 {
		return fmt.Errorf("%s: all the labelled time has several labels at once, so nothing is left; the first is in %s (%s)",
			s.Source, disputed[0].Name, cmp.Or(disputed[0].Range.String(), "all of it"))
	}
	before := Classes(s.Rows)
	s.Rows, keys = slices.Concat(rows, background), append(keys, make([]string, len(background))...)
	joinGroups(s.Rows, func(i int) string { return keys[i] })
	s.noteDisputes(disputed, seconds, before)
	if o.Complete && len(background) == 0 {
		s.note("%s: no readable recording has a second without a label, so no %s is added", s.Source, Background)
	}
	return nil
}

// recordings returns the places of the rows of each file that has ranges.
func (s *Set) recordings() [][]int {
	byFile, file := map[string][]int{}, remembered(realPath)
	for _, row := range s.Rows {
		if row.Range != (Range{}) {
			byFile[file(row.Path)] = nil
		}
	}
	for i := 0; i < len(s.Rows) && len(byFile) > 0; i++ {
		if places, ranged := byFile[file(s.Rows[i].Path)]; ranged {
			byFile[file(s.Rows[i].Path)] = append(places, i)
		}
	}
	return slices.SortedFunc(maps.Values(byFile), func(a, b []int) int { return a[0] - b[0] })
}

func (s *Set) noteDisputes(disputed []Row, seconds float64, classes []string) {
	if len(disputed) == 0 {
		return
	}
	s.note("%s: left out about %.1f s that have several labels at once, first in %s (%s)",
		s.Source, seconds, disputed[0].Name, cmp.Or(disputed[0].Range.String(), "all of it"))
	left := classSizes(s.Rows)
	for _, class := range classes {
		if left[class] == 0 {
			s.note("%s: %q never occurs alone, so none of it is left", s.Source, class)
		}
	}
}
