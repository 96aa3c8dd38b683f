// Package dataset reads what a user has labelled: class folders, manifests, workbooks, BORIS exports,
// lists, per-frame tables and figure boxes. It keeps related clips in groups, so that no
// score is taken on a group that was trained on.
//
// It opens a clip only if the labels cannot be understood without its length. One that is missing or broken
// keeps its row, to be reported when it is read, so that it neither stops the others nor drops out of a score.
package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"example.com/kinema/internal/sheet"
)

// maxRows is far above the thousands of clips that users label, and stops a
// whole disk from being listed by mistake.
const maxRows = 1_000_000

// Row is one labelled example.
type Row struct {
	Path  string // Absolute, or gs://: a clip, a folder of frames or an image. Empty in a feature table.
	Name  string // As the manifest has it, or relative to the data folder. For output.
	Label string
	Group string // Rows of one group never straddle a split.
	Test  bool
	Range Range
	Line  int // The manifest's line, from 1; 0 in a folder.
}

// Place says where the user finds the row.
func (r Row) Place() string {
	if r.Line > 0 && r.Path != "" {
		return fmt.Sprintf("line %d (%s)", r.Line, r.Name)
	}
	return r.Name
}

// Set is a loaded data set.
type Set struct {
	Source   string   // The location given to Load.
	Rows     []Row    // In the manifest's order, or by name.
	Grouping string   // Where the groups came from. It completes "grouped by".
	HasSplit bool     // Whether the data says which rows are for training and which for testing.
	Notes    []string // What Load left out, such as an unknown column. Show them to the user.
	Lists    []string // The files that the labels were read from.
	Faults   []error  // What is wrong with the labels. Load returns the first as its error.
}

func (s *Set) note(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

// ByFile is the Grouping of data that names no groups.
const ByFile = "source file"

// Settle does for rows from elsewhere what Load does for its own. It joins groups
// whose names differ only by slips of typing, and refuses labels that differ
// so, and test rows that are not disjoint from the training rows.
func Settle(rows []Row) error { return cmp.Or(settle(rows)...) }

// CheckLabels is the part of [Settle] that is left to do where nobody typed the groups.
func CheckLabels(rows []Row) error { return cmp.Or(labelFaults(rows)...) }

func settle(rows []Row) []error {
	joinSpellings(rows)
	return append(labelFaults(rows), Leaks(partition(rows, func(r Row) bool { return r.Test }))...)
}

// Split returns the training rows and the test rows, each in the set's order.
func (s *Set) Split() (train, test []Row) {
	return partition(s.Rows, func(r Row) bool { return r.Test })
}

func partition(rows []Row, second func(Row) bool) (a, b []Row) {
	n := 0
	for _, row := range rows {
		if second(row) {
			n++
		}
	}
	a, b = slices.Grow(a, len(rows)-n), slices.Grow(b, n)
	for _, row := range rows {
		if second(row) {
			b = append(b, row)
		} else {
			a = append(a, row)
		}
	}
	return a, b
}

// Classes returns the rows' labels, sorted and each once.
func Classes(rows []Row) []string {
	return slices.Sorted(maps.Keys(classSizes(rows)))
}

// labelFaults finds each second spelling of a label, and each second label of a whole clip.
func labelFaults(rows []Row) (faults []error) {
	bySpelling, byFile, seen := map[string]Row{}, map[string]Row{}, map[string]bool{}
	fold := remembered(sheet.Folded)
	for _, row := range rows {
		if first := firstWith(bySpelling, fold(row.Label), row); first.Label != row.Label && !seen[row.Label] {
			faults = append(faults, fmt.Errorf("%s: the label %q differs only in case, spacing or a full stop from %q at %s; spell them alike, or rename one",
				row.Place(), row.Label, first.Label, first.Place()))
		}
		if seen[row.Label] = true; row.Path == "" || row.Range != (Range{}) {
			continue
		}
		if first := firstWith(byFile, realPath(row.Path), row); first.Label != row.Label {
			faults = append(faults, fmt.Errorf("%s: labelled %q, but the same clip and range is labelled %q at %s; if they are parts of it, name the start and end columns",
				row.Place(), row.Label, first.Label, first.Place()))
		}
	}
	return faults
}

// firstWith returns the first row that was seen with this key, which may be row itself.
func firstWith[K comparable](seen map[K]Row, key K, row Row) Row {
	if _, ok := seen[key]; !ok {
		seen[key] = row
	}
	return seen[key]
}

// remembered returns f, computed once for each name.
func remembered(f func(string) string) func(string) string {
	results := map[string]string{}
	return func(name string) string {
		result, seen := results[name]
		if !seen {
			result = f(name)
			results[name] = result
		}
		return result
	}
}
