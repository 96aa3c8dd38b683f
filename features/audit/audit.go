// Package audit looks over labelled data before any training: it counts the classes and groups, and finds
// unreadable files, copies, ranges that lie past a video's end, and classes that cannot be learned or scored.
package audit

import (
	"fmt"
	"slices"
	"strings"

	"example.com/kinema/features/dataset"
)

// Report is what was found.
type Report struct {
	Rows     int    `json:"rows"`
	Files    int    `json:"files"`
	Groups   int    `json:"groups"`
	Grouping string `json:"grouping"`
	// Seconds is the length of all readable rows.
	Seconds float64 `json:"seconds"`
	Classes []Class `json:"classes"`
	// Problems would stop training, lose rows or inflate a score.
	Problems []Problem `json:"problems"`
	// Notes are worth knowing, and do no harm.
	Notes []string `json:"notes"`
}

// Class is one label's share of the data. The lengths are of its readable rows, in seconds.
type Class struct {
	Label    string  `json:"label"`
	Train    int     `json:"train"`
	Test     int     `json:"test"`
	Groups   int     `json:"groups"`
	Seconds  float64 `json:"seconds"`
	Shortest float64 `json:"shortest"`
	Longest  float64 `json:"longest"`
}

// Problem is one thing to put right.
type Problem struct {
	Kind Kind   `json:"kind"`
	Text string `json:"text"`
}

// Kind says what a problem is about.
type Kind string

// The kinds of problem.
const (
	Labels     Kind = "labels"     // A row as it is written, a label's spelling, or a group on both sides of the split.
	Classes    Kind = "classes"    // Too few or too many, or one that is only tested.
	Unreadable Kind = "unreadable" // A file that is missing, broken or of the wrong kind.
	Copy       Kind = "copy"       // Identical files across splits or labels.
	PastEnd    Kind = "range"      // A range that lies or runs past its file's end.
)

// Add records a problem.
func (r *Report) Add(kind Kind, format string, args ...any) {
	r.Problems = append(r.Problems, Problem{kind, fmt.Sprintf(format, args...)})
}

// Count reports all that can be known without opening a clip.
func Count(set *dataset.Set) *Report {
	r := &Report{Rows: len(set.Rows), Grouping: set.Grouping, Classes: []Class{}, Problems: []Problem{}, Notes: append([]string{}, set.Notes...)}
	for _, fault := range set.Faults {
		r.Add(Labels, "%v", fault)
	}
	for _, label := range dataset.Classes(set.Rows) {
		r.Classes = append(r.Classes, Class{Label: label})
	}
	files, groups, classGroups := map[string]bool{}, map[string]bool{}, map[[2]string]bool{}
	for _, row := range set.Rows {
		class := r.class(row.Label)
		if row.Test {
			class.Test++
		} else {
			class.Train++
		}
		if pair := [2]string{row.Label, row.Group}; !classGroups[pair] {
			class.Groups, classGroups[pair] = class.Groups+1, true
		}
		files[row.Path], groups[row.Group] = true, true
	}
	delete(files, "")
	r.Files, r.Groups = len(files), len(groups)

	trained := 0
	for _, class := range r.Classes {
		trained += min(class.Train, 1)
	}
	for _, class := range r.Classes {
		if class.Train == 0 && trained > 0 {
			r.Add(Classes, "%q has test rows but no training rows, so they will all count as wrong", class.Label)
		}
	}
	if trained == 1 {
		r.Add(Classes, "the training rows have only one class, and training needs at least two")
	}
	return r
}

func (r *Report) class(label string) *Class {
	at, _ := slices.BinarySearchFunc(r.Classes, label, func(c Class, label string) int { return strings.Compare(c.Label, label) })
	return &r.Classes[at]
}

// Lonely returns a note on the classes that lie in a single group, of several. It is empty if there is none.
func (r *Report) Lonely() string {
	lonely := slices.DeleteFunc(slices.Clone(r.Classes), func(c Class) bool { return c.Groups > 1 || c.Train == 0 })
	if len(lonely) == 0 || r.Groups == 1 {
		return ""
	}
	return fmt.Sprintf("%d of %d classes, such as %q, lie in a single group (by %s), so no score can show whether they are recognised in another",
		len(lonely), len(r.Classes), lonely[0].Label, r.Grouping)
}
