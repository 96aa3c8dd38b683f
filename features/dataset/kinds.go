package dataset

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"example.com/kinema/features/video"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/sheet"
)

func isWorkbook(location string) bool { return hasExtension(location, ".xlsx", ".xlsm") }

// file reads a file of labels.
func (r *reader) file(location string) error {
	if hasExtension(location, ".xls", ".ods", ".numbers", ".boris") {
		return fmt.Errorf("%s: this kind of file cannot be read; save or export it as .xlsx or CSV", location)
	}
	text, err := r.readList(location)
	if err != nil {
		return err
	}
	if isWorkbook(location) {
		return r.workbook(location, text)
	}
	return r.text(location, text)
}

// readList reads a file, and records that the set depends on it.
func (r *reader) readList(location string) ([]byte, error) {
	r.set.Lists = append(r.set.Lists, location)
	return readText(location)
}

// text reads labels of whichever kind they are.
func (r *reader) text(location string, text []byte) error {
	top, err := readTop(location, text)
	if err != nil {
		return err
	}
	switch h, found := findHeader(top, r.headings, forms(r.headings)...); {
	case found:
		return r.table(h.open(top, r.clips), h.form, stemOf(location))
	case isKTH(top):
		return r.kth(location, text)
	case isList(top, r.ClassFile != ""):
		return r.list(location, text)
	}
	return fmt.Errorf("%w%s", noHeader(location, top, r.headings, manifestForm), columnsHint)
}

const columnsHint = "; give other headings as in --columns path=Video,label=Behaviour,start=From,end=To"

func (r *reader) workbook(location string, file []byte) error {
	sheets, err := sheet.Workbook(file, r.Sheet, maxTableBytes)
	if err != nil {
		return fmt.Errorf("%s: %w", location, err)
	}
	var lacking []error
	for _, s := range sheets {
		place := fmt.Sprintf("%s[%s]", location, s.Name)
		top, err := readTop(place, s.CSV)
		if err != nil {
			return err
		}
		h, found := findHeader(top, r.headings, forms(r.headings)...)
		if !found {
			lacking = append(lacking, noHeader(place, top, r.headings, manifestForm))
			r.set.note("%v; the sheet is left out", lacking[len(lacking)-1])
			continue
		}
		stems := []string{s.Name}
		if r.tables == 0 || len(sheets) == 1 { // Two sheets are seldom about one recording.
			stems = append(stems, stemOf(location))
		}
		if err := r.table(h.open(top, r.clips), h.form, stems...); err != nil {
			return err
		}
	}
	if len(lacking) == len(sheets) {
		return fmt.Errorf("%w%s", lacking[0], columnsHint)
	}
	return nil
}

// table reads the rows below a header. If it has no path column, its recording is named by the first of the stems that names one.
func (r *reader) table(t *table, f form, stems ...string) (err error) {
	if !t.has("path") {
		t.ownPath = r.video
		for i := 0; t.ownPath == "" && i < len(stems); i++ {
			if t.ownPath, err = r.clips.byStem(".", stems[i]); err != nil {
				return fmt.Errorf("%s: %w", t.Location, err)
			}
		}
		if t.ownName = files.Base(t.ownPath); t.ownPath == "" {
			return fmt.Errorf(`%s: the header has no "path" column, and no video in %s is called %s; name the column with --columns, or the video with --video-root`,
				t.Location, r.clips.dir, strings.Join(stems, " or "))
		}
	}
	if err := r.findSubjects(t); err != nil {
		return err
	}
	f.read(r, t)
	s := r.set
	s.Faults = append(s.Faults, t.finish()...)

	grouped, split := t.groups.Filled(), t.splits.Filled()
	if r.tables++; r.tables > 1 && (grouped != (s.Grouping != "") || split != s.HasSplit) {
		return fmt.Errorf("%s: give groups and splits in every table or in none", t.Location)
	}
	if s.HasSplit = split; grouped {
		s.Grouping = "the group column"
	}
	return nil
}

// glanceBytes is as much of a file as Is reads.
const glanceBytes = 64 << 10

// Is reports whether a text file labels clips, although it may hold numbers as a feature table does.
func Is(location string, o Options) bool {
	is, _ := files.With(files.Background, location, func(file files.File) (bool, error) {
		top, err := sheet.ReadTop(sheet.NewLines(location, io.LimitReader(file, glanceBytes)))
		return err == nil && labelsClips(top, o), nil
	})
	return is
}

func labelsClips(top *sheet.Top, o Options) bool {
	if o.Columns != "" || o.VideoRoot != "" || isKTH(top) || isList(top, o.ClassFile != "") || namesVideos(top) {
		return true
	}
	h, found := findHeader(top, nil, forms(nil)...)
	if !found || h.form.spellings != nil {
		return found
	}
	t := h.open(top, nil)
	switch {
	case t.has("path"), t.has("label") && !t.has("frame") && hasOwnVideo(t):
		return true
	case !t.has("label"):
		return !slices.ContainsFunc(t.Header, sheet.IsLabelName)
	}
	others := t.unknown() // Numbers in these are features.
	return !t.Next() || !slices.ContainsFunc(others, func(i int) bool { _, is := sheet.ParseNumber(t.Cell(i)); return is })
}

// hasOwnVideo reports whether a video lies beside a table under the same name.
func hasOwnVideo(t *table) bool {
	path, err := newLocator(files.Dir(t.Location)).byStem(".", stemOf(t.Location))
	return path != "" && err == nil
}

// namesVideos reports whether a column such as "Video" or "File name" holds a video's name, which no feature can.
func namesVideos(top *sheet.Top) bool {
	for _, separator := range sheet.Separators {
		suspects := map[int]bool{}
		for line := range top.Len() {
			for i, cell := range top.Cells(line, separator) {
				if video.IsVideo(cell) && suspects[i] {
					return true
				}
				suspects[i] = suspects[i] || !video.IsVideo(cell) && fileHeading.MatchString(cell)
			}
		}
	}
	return false
}

var fileHeading = regexp.MustCompile(`(?i)^(video|file|clip|recording|movie|media)[\w ]*$`)
