package dataset

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/kinema/internal/sheet"
)

var subjectHeading = regexp.MustCompile(`^subject$`)

// findSubjects makes sure that a table has a column of subjects, if one is asked for.
func (r *reader) findSubjects(t *table) error {
	if r.Subject == "" || t.has("subject") {
		return nil
	}
	if t.columns["subject"] = t.headed(subjectHeading); !t.has("subject") && !r.shared {
		return fmt.Errorf(`%s: --subject needs a "subject" column; name it as in --columns subject=Animal`, t.Location)
	}
	return nil
}

// wants records a subject, and reports whether its rows are to be read.
func (r *reader) wants(subject string) bool {
	r.subjects[subject] = true
	return r.Subject == "" || sheet.Folded(subject) == sheet.Folded(r.Subject)
}

// nextWanted moves to the next row of the subject that is asked for, if one is.
func (r *reader) nextWanted(t *table) bool {
	for t.next() {
		if r.Subject == "" || !t.has("subject") || r.wants(norm.NFC.String(t.required("subject"))) {
			return true
		}
	}
	return false
}

func (r *reader) checkSubjects() error {
	names := strings.Join(slices.Sorted(maps.Keys(r.subjects)), ", ")
	switch {
	case r.Subject != "" && !r.shared && len(r.subjects)+len(r.set.Faults) == 0:
		return fmt.Errorf(`%s: --subject needs a BORIS export, or a table with a "subject" column`, r.set.Source)
	case r.Subject != "" && len(r.subjects) > 0 && len(r.set.Rows)+len(r.set.Faults) == 0:
		return fmt.Errorf("%s: the subject %q has no events that last; the subjects are %s", r.set.Source, r.Subject, names)
	case r.Subject == "" && len(r.subjects) > 1:
		r.set.note("%s: the events of all subjects (%s) label the whole picture; --subject keeps one", r.set.Source, names)
	}
	return nil
}
