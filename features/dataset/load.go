package dataset

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"example.com/kinema/features/video"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/sheet"
)

// Options are the settings of Load. The zero value works.
type Options struct {
	Columns   string `arg:"headings" help:"your own headings, as in path=Video,label=Behaviour,start=From,end=To"`
	VideoRoot string `arg:"folder" help:"folder that holds the clips, or the one video that the labels are about (default: beside the labels)"`
	// Complete makes other time [Background].
	Complete  bool   `help:"every occurrence is labelled, so other time is the class \"background\""`
	ClassFile string `flag:"classes" arg:"file" help:"file of class names, for labels that are numbers"`
	Sheet     string `arg:"name" help:"the only sheet of a workbook to read (default: all that have labels)"`
	Subject   string `arg:"name" help:"the only subject to read, of a BORIS export or a table with a subject column"`
	// GroupPattern is matched against a row's Name, written with forward slashes, and the group is the first capture or else the
	// whole match. Every name must match. Empty means the manifest's group column, or else one group for each file.
	GroupPattern string `arg:"regexp" help:"finds a clip's group, such as the person, in its path"`
	// WholeBackground makes each such gap one row, to score a timeline against. Otherwise the gaps are cut into pieces and sampled, for training.
	WholeBackground bool

	shared bool // Sheet and Subject were given for other data.
}

// Shared returns the options for a second data set, such as the test data, to which Sheet and Subject apply only if they can.
func (o Options) Shared() Options {
	o.shared = true
	return o
}

// Check returns an error if the options are wrong whatever the data holds.
func (o Options) Check() error {
	_, err := parseHeadings(o.Columns)
	return err
}

// Load reads labels at a path or gs:// location: a file of any kind that the package knows, a folder
// of such files, or a folder with one folder for each class, either directly or within "train" and "test".
//
// No frame is in two rows with different labels: such time is cut out of both.
func Load(location string, o Options) (*Set, error) {
	set, err := Read(location, o)
	if err == nil {
		err = cmp.Or(set.Faults...)
	}
	if err == nil {
		err = set.Resolve(files.Background, o)
	}
	if err != nil {
		return nil, err
	}
	return set, nil
}

// Read is the first half of [Load]. It returns the rows as they are written,
// and goes on past a faulty one, which it leaves out and lists in Faults.
func Read(location string, o Options) (*Set, error) {
	info, err := files.Stat(files.Background, location)
	if err != nil {
		return nil, sheet.Worded(err)
	}
	read, dir := (*reader).file, files.Dir(location)
	if info.Folder {
		read, dir = (*reader).folder, location
	}
	r, err := newReader(location, dir, o)
	if err != nil {
		return nil, err
	}
	if err := read(r, location); err != nil || r.clips.err != nil {
		return nil, cmp.Or(r.clips.err, err)
	}
	return r.finish()
}

// A reader gathers the rows of one or more files.
type reader struct {
	Options
	headings headings
	clips    *locator
	video    string // The recording that VideoRoot names, if it is not a folder.
	set      *Set
	tables   int
	subjects map[string]bool
	measure  func(context.Context, string) (*video.Index, error)
}

func newReader(location, dir string, o Options) (r *reader, err error) {
	r = &reader{Options: o, set: &Set{Source: location}, subjects: map[string]bool{}, measure: Measure}
	if r.headings, err = parseHeadings(o.Columns); err != nil {
		return nil, err
	}
	if dir, err = absolute(cmp.Or(o.VideoRoot, dir)); err != nil {
		return nil, sheet.Worded(err)
	}
	if o.VideoRoot != "" {
		info, err := files.Stat(files.Background, o.VideoRoot)
		if err != nil {
			return nil, sheet.Worded(err)
		}
		if !info.Folder {
			r.video, dir = dir, files.Dir(dir)
		}
	}
	r.clips = newLocator(dir)
	r.clips.rooted = o.VideoRoot != ""
	return r, nil
}

// add takes a row, and reports whether there is room for more.
func (r *reader) add(row Row) bool {
	r.set.Rows = append(r.set.Rows, row)
	return len(r.set.Rows) <= maxRows
}

// finish does what is the same for every kind of data.
func (r *reader) finish() (*Set, error) {
	s := r.set
	if err := r.checkSubjects(); err != nil {
		return nil, err
	}
	switch {
	case r.Sheet != "" && !r.shared && !slices.ContainsFunc(s.Lists, isWorkbook):
		return nil, fmt.Errorf("%s: --sheet needs an .xlsx workbook", s.Source)
	case len(s.Rows) > maxRows:
		return nil, fmt.Errorf("%s: passed the limit of %d rows", s.Source, maxRows)
	case len(s.Rows) == 0 && len(s.Faults) == 0:
		return nil, fmt.Errorf("%s: nothing in it has a label and lasts any time%s", s.Source, columnsHint)
	}
	if moved := r.clips.moved; len(moved) > 0 {
		s.note("%s: %d paths were found by their last parts, such as %s at %s", s.Source, len(moved), moved[0], r.clips.located[moved[0]])
	}
	if err := r.nameClasses(); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(s.Rows, func(row Row) bool { return row.Range != (Range{}) }) {
		s.adoptBackground()
	}
	grouping := s.assignGroups(r.GroupPattern)
	for _, fault := range append([]error{grouping}, settle(s.Rows)...) {
		if fault != nil {
			s.Faults = append(s.Faults, fmt.Errorf("%s: %w", s.Source, fault))
		}
	}
	return s, nil
}
