package dataset

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/kinema/internal/sheet"
)

// maxStep is the most frames that one row can stand for, in a table that labels every few: a second at 60 a second.
const maxStep = 60

// A mark says that a frame has a label.
type mark struct{ frame, line int32 }

// A tally counts the cells of a column that may be a class.
type tally struct {
	marks, others int
	fault         error // of the first of the others
}

// parseMark reads a cell of a class's column.
func parseMark(cell string) (on, ok bool) {
	if value, isNumber := sheet.ParseNumber(cell); isNumber {
		return value == 1, value == 0 || value == 1
	}
	on = strings.EqualFold(cell, "true")
	return on, on || cell == "" || strings.EqualFold(cell, "false")
}

// frameLabels reads a table with a row for each frame, and either a label column or a column of 0 and 1 for each class.
func (r *reader) frameLabels(t *table) {
	var kinds []Row // all that a row says but its frame and line
	marks, others, tallies := map[Row][]mark{}, t.unknown(), make([]tally, len(t.Header))
	first, steps := map[string]int{}, map[string]int{} // by path
	for t.next() {
		row := t.row()
		row.Name, row.Path = t.clip()
		frame, labels := t.frame("frame"), []string{norm.NFC.String(t.text("label"))}
		if !t.has("label") {
			labels = t.marked(others, tallies)
		}
		if !t.sound() {
			continue
		}
		if _, seen := first[row.Path]; !seen {
			first[row.Path] = frame
		}
		steps[row.Path] = gcd(steps[row.Path], max(frame-first[row.Path], first[row.Path]-frame))
		for _, label := range labels {
			if row.Label, row.Line = label, 0; marks[row] == nil {
				kinds = append(kinds, row)
			}
			marks[row] = append(marks[row], mark{int32(frame), int32(t.Line)})
		}
	}
	unwanted := map[string]bool{"": true}
	for _, i := range others {
		const mostly = 10 // With so many times more marks than other cells, those are slips.
		if tallies[i].others > 0 && tallies[i].marks > mostly*tallies[i].others {
			t.faults = append(t.faults, tallies[i].fault)
		} else if t.has("label") || tallies[i].others > 0 {
			unwanted[t.Header[i]] = !t.has("label")
			r.noteUnused(t, i)
		}
	}
	from := len(r.set.Rows)
	for _, row := range kinds {
		if !unwanted[row.Label] {
			r.addRuns(row, marks[row], steps[row.Path])
		}
	}
	slices.SortStableFunc(r.set.Rows[from:], func(a, b Row) int { return a.Line - b.Line })
}

// marked returns the headings of those columns that are 1 in the current row.
func (t *table) marked(columns []int, tallies []tally) (labels []string) {
	for _, i := range columns {
		switch on, ok := parseMark(t.Cell(i)); {
		case !ok && tallies[i].fault == nil:
			tallies[i].fault = sheet.ErrorAt(t.Location, t.Line, "%q under %q is neither 0 nor 1", t.Cell(i), t.Header[i])
			fallthrough
		case !ok:
			tallies[i].others++
		case t.Cell(i) != "":
			if tallies[i].marks++; on {
				labels = append(labels, t.Header[i])
			}
		}
	}
	for _, label := range labels {
		if err := sheet.CheckText("the heading", label); err != nil {
			t.Fail("%v", err)
		}
	}
	return labels
}

// addRuns adds a row for each run of marks that are a step apart.
func (r *reader) addRuns(row Row, marks []mark, step int) {
	if step == 0 || step > maxStep {
		step = 1
	}
	slices.SortStableFunc(marks, func(a, b mark) int { return cmp.Compare(a.frame, b.frame) })
	row.Label = norm.NFC.String(row.Label)
	for i, m := range marks {
		if i == 0 || int(m.frame) > row.Range.EndFrame {
			row.Range.StartFrame, row.Line = int(m.frame), int(m.line)
		}
		row.Range.EndFrame = int(m.frame) + step
		if ends := i == len(marks)-1 || int(marks[i+1].frame) > row.Range.EndFrame; ends && !r.add(row) {
			return
		}
	}
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
