package table

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/kinema/internal/sheet"
)

// layout says what each cell of a CSV row holds, by position from 0.
type layout struct {
	features            []int
	label, group, split int   // Absent is −1.
	spacers             []int // Columns with no name, which must be empty.
	width               int   // The cells in a whole row.
	needed              int   // The fewest that a row may have, if it stops before optional ones.
}

// role is what a column is for.
type role string

const (
	featureRole role = "feature"
	labelRole   role = "label"
	groupRole   role = "group"
	splitRole   role = "split"
	indexRole   role = "index" // It numbers or names the rows, often in the order of their classes.
)

// indexForm matches headings of row numbers, with those that pandas and R's readr give an unnamed column.
var indexForm = regexp.MustCompile(`^(|id|index|rowid|row\.?names?|unnamed:\d+(\.\d+)?|\.\.\.1)$`)

func roleOf(name string) role {
	switch heading := sheet.Heading(name); {
	case sheet.IsLabelName(name):
		return labelRole
	case heading == "group" || heading == "split":
		return role(heading)
	case indexForm.MatchString(heading):
		return indexRole
	}
	return featureRole
}

func isLabelName(name string) bool { return !isNumeric(name) && roleOf(name) == labelRole }

func isY(name string) bool { return sheet.Heading(name) == "y" }

// roles returns each column's role. Beside another label column, and wherever the
// training table had it as one, y is a feature: a coordinate, most likely.
func roles(header []string, like *Columns) []role {
	yIsFeature := slices.ContainsFunc(header, func(name string) bool { return isLabelName(name) && !isY(name) }) ||
		(like != nil && slices.ContainsFunc(like.Names, isY))
	all := make([]role, len(header))
	for i, name := range header {
		if all[i] = roleOf(name); all[i] == labelRole && isY(name) && yIsFeature {
			all[i] = featureRole
		}
	}
	return all
}

// namedLayout reads a header.
func (t *Table) namedLayout(s start, like *Columns) (layout, error) {
	header := s.header
	if hasRowNames(s) {
		header = slices.Concat([]string{""}, header)
	}
	l := layout{label: -1, group: -1, split: -1, width: len(header)}
	places := map[role]*int{labelRole: &l.label, groupRole: &l.group, splitRole: &l.split}
	for i, role := range roles(header, like) {
		name := norm.NFC.String(header[i])
		if err := sheet.CheckText("the column name", name); err != nil {
			return l, err
		}
		switch {
		case role == featureRole:
			l.features, l.needed, t.own.Names = append(l.features, i), i+1, append(t.own.Names, name)
			if like == nil && isLabelName(name) {
				t.note("the column %q is a feature, because another column holds the labels", name)
			}
		case name == "" && i > 0:
			l.spacers = append(l.spacers, i)
		case name == "":
			t.note("the first column has no name, so it is taken for an index and is not a feature")
		case role == indexRole:
			t.note("the column %q is taken for an index and is not a feature", name)
		case *places[role] >= 0:
			return l, fmt.Errorf("both %q and %q could be the %s column; rename or remove one", header[*places[role]], name, role)
		default:
			*places[role] = i
		}
	}
	t.own.Count = len(l.features)
	if like == nil {
		if l.label < 0 {
			return l, errors.New("the header has no label column; name it label, class, y or target")
		}
		l.needed = max(l.needed, l.label+1)
		if isY(header[l.label]) && slices.ContainsFunc(t.own.Names, func(name string) bool { return strings.EqualFold(name, "x") }) {
			t.note("the column %q is taken for the labels; if it is a coordinate, name the label column label", header[l.label])
		}
	}
	if len(l.features) == 0 {
		return l, errors.New("the header has no feature columns")
	}
	return l, t.matchNames(&l, like)
}

// hasRowNames reports whether every row begins with a name of its own that the
// header has no cell for, as R's write.table has it.
func hasRowNames(s start) bool {
	seen := map[string]bool{}
	for _, cells := range s.rows {
		if len(cells) != len(s.header)+1 || seen[cells[0]] {
			return false
		}
		seen[cells[0]] = true
	}
	return len(seen) > 1
}

// matchNames puts the features in the training table's order, if that had names.
func (t *Table) matchNames(l *layout, like *Columns) error {
	exact, loose := map[string]int{}, map[string][]int{} // Each name's cells.
	for j, name := range t.own.Names {
		if _, twice := exact[name]; twice {
			return fmt.Errorf("the header has two %q columns", name)
		}
		exact[name] = l.features[j]
		loose[sheet.Folded(name)] = append(loose[sheet.Folded(name)], l.features[j])
	}
	if like == nil || like.Names == nil {
		return checkWidth(len(l.features), like)
	}
	widthErr := checkWidth(len(l.features), like)
	explain := func(format, name string) error {
		if widthErr != nil {
			return fmt.Errorf("%w: %s", widthErr, fmt.Sprintf(format, name))
		}
		return fmt.Errorf(format, name)
	}
	ordered, used := make([]int, like.Count), map[int]bool{}
	for j, name := range like.Names {
		at, found := exact[name]
		if alike := loose[sheet.Folded(name)]; !found && len(alike) == 1 {
			at, found = alike[0], true
		}
		if !found || used[at] {
			return explain("the training table's column %q is missing", name)
		}
		ordered[j], used[at] = at, true
	}
	if extra := slices.IndexFunc(l.features, func(at int) bool { return !used[at] }); extra >= 0 {
		return explain("the column %q was not in training", t.own.Names[extra])
	}
	l.features, t.own.Names = ordered, like.Names
	return nil
}

// bareLayout lays out a table with no header. Its labels are the one column that is not numeric.
func (t *Table) bareLayout(s start, like *Columns) (layout, error) {
	width := len(s.rows[0])
	l := layout{label: -1, group: -1, split: -1, width: width, needed: width}
	const addHeader = "add a header that names the label column label, class, y or target"
	for i := range width {
		switch {
		case !isTextColumn(s.rows, i):
			l.features = append(l.features, i)
		case l.label >= 0:
			return l, fmt.Errorf("no header, and columns %d and %d both hold text; %s", l.label+1, i+1, addHeader)
		default:
			l.label = i
		}
	}
	t.own = Columns{Count: len(l.features), cells: l.features}
	const unclear = "no header, and every column holds numbers, so any could be the label; " + addHeader
	err := checkWidth(len(l.features), like)
	switch {
	case l.label < 0 && like == nil:
		return l, errors.New(unclear)
	case l.label < 0 && err != nil && width == like.Count+1:
		return l, fmt.Errorf("%w: %s", err, unclear)
	case len(l.features) == 0:
		return l, errors.New("no column holds numbers")
	}
	return l, err
}

// isTextColumn reports whether a column has more words than numbers. A few words are faults in a column of numbers.
func isTextColumn(rows [][]string, column int) bool {
	votes := 0
	for _, cells := range rows {
		switch {
		case column >= len(cells) || cells[column] == "":
		case isNumeric(cells[column]):
			votes--
		default:
			votes++
		}
	}
	return votes > 0
}
