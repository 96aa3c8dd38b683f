// Package dataset reads what a user has labelled: a folder of class folders or
// a CSV manifest, and figure boxes. It keeps related clips in groups, so that no
// score is taken on a group that was trained on.
//
// It opens no clip. One that is missing or broken keeps its row, to be reported
// when it is read, so that it neither stops the others nor drops out of a score.
package dataset

import (
	"fmt"
	"slices"

	"example.com/kinema/internal/files"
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

// place says where the user finds the row.
func (r Row) place() string {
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
}

// ByFile is the Grouping of data that names no groups.
const ByFile = "source file"

// Options are the settings of Load.
type Options struct {
	// GroupPattern is a regular expression that finds a row's group in its Name,
	// written with forward slashes: the first capture, or else the whole match.
	// Every name must match. Empty means the manifest's group column, or else
	// one group for each file.
	GroupPattern string
}

// Load reads a CSV manifest or a folder, at a path or gs:// location. A folder holds
// one folder for each class, either directly or within "train" and "test".
func Load(location string, o Options) (*Set, error) {
	info, err := files.Stat(files.Background, location)
	if err != nil {
		return nil, sheet.Worded(err)
	}
	read := readManifest
	if info.Folder {
		read = readFolder
	}
	set, err := read(location)
	if err != nil {
		return nil, err
	}
	if err := set.complete(o); err != nil {
		return nil, fmt.Errorf("%s: %w", location, err)
	}
	return set, nil
}

// complete does what is the same for folders and manifests.
func (s *Set) complete(o Options) error {
	if err := s.assignGroups(o.GroupPattern); err != nil {
		return err
	}
	return Settle(s.Rows)
}

// Settle does for rows from elsewhere what Load does for its own. It joins groups
// whose names differ only by slips of typing, and refuses labels that differ
// so, and test rows that are not disjoint from the training rows.
func Settle(rows []Row) error {
	if err := checkLabels(rows); err != nil {
		return err
	}
	joinGroups(rows)
	train, test := partition(rows, func(r Row) bool { return r.Test })
	return CheckDisjoint(train, test)
}

// Split returns the training rows and the test rows, each in the set's order.
func (s *Set) Split() (train, test []Row) {
	return partition(s.Rows, func(r Row) bool { return r.Test })
}

func partition(rows []Row, second func(Row) bool) (a, b []Row) {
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
	labels := make([]string, len(rows))
	for i, row := range rows {
		labels[i] = row.Label
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// checkLabels refuses two spellings of one label, and two labels for one example.
func checkLabels(rows []Row) error {
	type example struct {
		file string
		part Range
	}
	bySpelling, byExample, fold := map[string]Row{}, map[example]Row{}, remembered(sheet.Folded)
	for _, row := range rows {
		if first := firstWith(bySpelling, fold(row.Label), row); first.Label != row.Label {
			return fmt.Errorf("%s: the label %q differs only in case, spacing or a full stop from %q at %s; spell them alike, or rename one",
				row.place(), row.Label, first.Label, first.place())
		}
		if row.Path == "" {
			continue
		}
		if first := firstWith(byExample, example{realPath(row.Path), row.Range}, row); first.Label != row.Label {
			return fmt.Errorf("%s: labelled %q, but the same clip and range is labelled %q at %s",
				row.place(), row.Label, first.Label, first.place())
		}
	}
	return nil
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
