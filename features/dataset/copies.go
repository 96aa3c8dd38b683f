package dataset

import (
	"fmt"
	"maps"
	"slices"
)

// Copies says why each training row must not be trained on, or nothing if it may: its file is a copy of one that is
// tested, or a copy gives its frames another label. Content returns what is equal for identical files, or else nothing.
func Copies(rows []Row, content func(path string) string) []string {
	file := remembered(realPath)
	byContent := copiedRows(rows, content)
	faults := make([]string, len(rows))
	for i, row := range rows {
		if row.Test {
			continue
		}
		others := byContent[content(row.Path)]
		tested := func(other Row) bool { return other.Test && file(other.Path) != file(row.Path) }
		contradicts := func(other Row) bool {
			return other.Label != row.Label && row.Range.mayOverlap(other.Range) && file(other.Path) != file(row.Path)
		}
		if at := slices.IndexFunc(others, tested); at >= 0 {
			faults[i] = "it is a copy of the test row " + others[at].Name
		} else if at := slices.IndexFunc(others, contradicts); at >= 0 {
			faults[i] = fmt.Sprintf("it is labelled %q, but is a copy of %s, which is labelled %q", row.Label, others[at].Name, others[at].Label)
		}
	}
	return faults
}

// JoinCopies makes one group of those that hold copies of one file.
func JoinCopies(rows []Row, content func(path string) string) {
	byContent := copiedRows(rows, content)
	joinGroups(rows, func(i int) string {
		if c := content(rows[i].Path); byContent[c] != nil {
			return c
		}
		return ""
	})
}

// copiedRows returns the rows of each content that several files have.
func copiedRows(rows []Row, content func(path string) string) map[string][]Row {
	byContent := map[string][]Row{}
	for _, row := range rows {
		byContent[content(row.Path)] = append(byContent[content(row.Path)], row)
	}
	maps.DeleteFunc(byContent, func(c string, rows []Row) bool {
		return c == "" || !slices.ContainsFunc(rows, func(r Row) bool { return r.Path != rows[0].Path })
	})
	return byContent
}
