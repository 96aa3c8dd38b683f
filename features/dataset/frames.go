package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unique"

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
	ones          int   // of the marks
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
	entries, rows := map[string][]frameRow{}, 0        // by path, and in all
	for r.nextWanted(t) {
		row := t.row()
		row.Name, row.Path = t.clip()
		frame, labels := t.frame("frame"), []string{norm.NFC.String(t.text("label"))}
		if !t.has("label") {
			labels = t.marked(others, tallies)
		}
		if rows++; !t.sound() {
			continue
		}
		entries[row.Path] = append(entries[row.Path], frameRow{mark{int32(frame), int32(t.Line)}, unique.Make(strings.Join(labels, "\n"))})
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
	for _, i := range others {
		another := func(j int) bool { return j != i && tallies[j].ones > 0 && !unwanted[t.Header[j]] }
		if tallies[i].ones == rows && slices.ContainsFunc(others, another) {
			unwanted[t.Header[i]] = true
			t.faults = append(t.faults, fmt.Errorf("%s: the column %q is 1 in every row, so no other class would ever occur alone; remove it", t.Location, t.Header[i]))
		}
	}
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		t.checkSpacing(entries[path], usableStep(steps[path]))
	}
	from := len(r.set.Rows)
	for _, row := range kinds {
		if !unwanted[row.Label] {
			r.addRuns(row, marks[row], usableStep(steps[row.Path]))
		}
	}
	slices.SortStableFunc(r.set.Rows[from:], func(a, b Row) int { return a.Line - b.Line })
}

// marked returns the headings of those columns that are 1 in the current row.
func (t *table) marked(columns []int, tallies []tally) (labels []string) {
	for _, i := range columns {
		switch on, ok := parseMark(t.Cell(i)); {
		case t.Cell(i) == sheet.Unsaved:
			t.Text(t.Header[i], i) // which refuses it
		case !ok && tallies[i].fault == nil:
			tallies[i].fault = sheet.ErrorAt(t.Location, t.Line, "%q under %q is neither 0 nor 1", t.Cell(i), t.Header[i])
			fallthrough
		case !ok:
			tallies[i].others++
		case t.Cell(i) != "":
			if tallies[i].marks++; on {
				tallies[i].ones++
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

// usableStep returns how many frames a row stands for, from the spacing that all rows share.
func usableStep(spacing int) int {
	if spacing == 0 || spacing > maxStep {
		return 1
	}
	return spacing
}

// A frameRow is a row of a per-frame table.
type frameRow struct {
	mark
	labels unique.Handle[string]
}

// checkSpacing refuses a recording's rows if they seem to be only the frames where the label changes:
// they skip frames, and either no two in turn are alike or most would be ranges of one frame.
func (t *table) checkSpacing(entries []frameRow, step int) {
	slices.SortStableFunc(entries, func(a, b frameRow) int { return cmp.Compare(a.frame, b.frame) })
	var skips, firstSkip, neighbours, alike int
	for i := 1; i < len(entries); i++ {
		if gap := int(entries[i].frame - entries[i-1].frame); gap > step {
			skips, firstSkip = skips+1, cmp.Or(firstSkip, i)
		} else if gap > 0 {
			neighbours++
		}
		if entries[i].labels == entries[i-1].labels {
			alike++
		}
	}
	if (skips > 0 && alike == 0 || step == 1 && skips > neighbours) && len(t.faults) < maxFaults {
		t.faults = append(t.faults, sheet.ErrorAt(t.Location, int(entries[firstSkip].line),
			"frame %d follows frame %d, so the rows seem to mark only where the label changes; give a row for every frame, or start_frame and end_frame columns",
			entries[firstSkip].frame, entries[firstSkip-1].frame))
	}
}

// addRuns adds a row for each run of marks that are a step apart.
func (r *reader) addRuns(row Row, marks []mark, step int) {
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
