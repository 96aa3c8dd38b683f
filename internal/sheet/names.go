package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// MaxCellBytes is the longest path that Linux takes.
const MaxCellBytes = 4096

// blank reports whether a character leaves no mark, like a space or a zero-width joiner.
func blank(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) }

// Trim returns text without its padding.
func Trim(text string) string {
	visible := func(b byte) bool { return b > ' ' && b < utf8.RuneSelf }
	if text != "" && visible(text[0]) && visible(text[len(text)-1]) {
		return text
	}
	return strings.TrimFunc(text, blank)
}

// Folded returns what is left of a name without the slips of typing: its case,
// its spacing, the width of its letters and a final full stop.
func Folded(name string) string {
	unspaced := strings.Join(strings.FieldsFunc(norm.NFKC.String(name), blank), "")
	return strings.TrimSuffix(cases.Fold().String(unspaced), ".")
}

var wordJoiners = strings.NewReplacer("_", "", "-", "")

// Heading returns a header's cell in a form in which "End Frame" and "end_frame" are equal.
func Heading(cell string) string { return wordJoiners.Replace(Folded(cell)) }

// IsLabelName reports whether a heading is one that feature tables give their labels.
func IsLabelName(cell string) bool {
	return slices.Contains([]string{"label", "class", "target", "y"}, Heading(cell))
}

// SplitNamed reads the name of a split, in a cell or on a folder.
func SplitNamed(name string) (test, ok bool) {
	switch Folded(name) {
	case "train", "training":
		return false, true
	case "test", "testing":
		return true, true
	}
	return false, false
}

// CheckText returns an error if a cell is not fit to be a name. What says what it is.
func CheckText(what, cell string) error {
	switch {
	case len(cell) > MaxCellBytes:
		return fmt.Errorf("%s is longer than %d bytes", what, MaxCellBytes)
	case cell == Unsaved:
		return fmt.Errorf("%s is a formula with no saved value; open the workbook in a spreadsheet program and save it", what)
	case !utf8.ValidString(cell):
		return fmt.Errorf("%s %q is not UTF-8; save the file as CSV UTF-8", what, cell)
	case strings.ContainsFunc(cell, unicode.IsControl):
		return fmt.Errorf("%s %q holds a line break, tab or control character", what, cell)
	}
	return nil
}
