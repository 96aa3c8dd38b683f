package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/kinema/features/dataset"
	"example.com/kinema/internal/sheet"
)

// settleLabels checks the labels and groups, and writes each in one way.
func (t *Table) settleLabels() error {
	if err := t.settle("label", t.Labels); err != nil {
		return err
	}
	return t.settle("group", t.Groups)
}

func (t *Table) settle(column string, cells []string) error {
	settled := map[string]string{}
	for i, cell := range cells {
		if _, seen := settled[cell]; !seen {
			name, err := canonical(column, cell)
			if err != nil {
				return fmt.Errorf("%s: %s: %w", t.Source, t.place(i), err)
			}
			settled[cell] = name
		}
		cells[i] = settled[cell]
	}
	return nil
}

// exactBelow is where a float64 begins to confuse whole numbers.
const exactBelow = 1 << 53

// canonical writes a label or group so that +1, 1 and 1.0 are equal.
func canonical(column, cell string) (string, error) {
	if err := sheet.CheckText(column, cell); err != nil {
		return "", err
	}
	switch value, isNumber := sheet.ParseNumber(cell); {
	case cell == "":
		return "", errors.New(column + " is empty")
	case strings.EqualFold(cell, "NaN"), strings.EqualFold(cell, "+Inf"), strings.EqualFold(cell, "-Inf"):
		return "", fmt.Errorf("%s is %s; fill it in, or remove the row", column, cell)
	case isNumber && value == 0:
		return "0", nil
	case isNumber && math.Abs(value) < exactBelow:
		return strconv.FormatFloat(value, 'f', -1, 64), nil
	}
	return norm.NFC.String(cell), nil
}

// Rows returns the examples, named "file:line", for splitting and scoring. They
// have no Path. Without a group column each row is a group, except that
// identical rows on one side of the split share one, so that cross-validation
// never scores a copy of a row that it trained on.
//
// It refuses two spellings of one label, and a group on both sides of the split.
func (t *Table) Rows() ([]dataset.Row, error) {
	rows := make([]dataset.Row, t.X.Rows)
	for i := range rows {
		rows[i] = dataset.Row{Name: t.Source + ":" + strconv.Itoa(t.Lines[i]), Line: t.Lines[i], Test: t.isTest(i)}
		if t.Labels != nil {
			rows[i].Label = t.Labels[i]
		}
		if t.Groups != nil {
			rows[i].Group = t.Groups[i]
		}
	}
	settle := dataset.Settle
	if t.Groups == nil {
		settle = dataset.CheckLabels
		type side struct {
			original int
			test     bool
		}
		names := make(map[side]string, len(rows))
		for i, original := range t.originals() {
			key := side{original, rows[i].Test}
			if names[key] == "" {
				names[key] = rows[i].Name
			}
			rows[i].Group = names[key]
		}
	}
	if err := settle(rows); err != nil {
		return nil, err // It names the rows, and so the file.
	}
	return rows, nil
}

func (t *Table) isTest(i int) bool { return t.Test != nil && t.Test[i] }

// originals returns, for each row, the first row with the same features.
func (t *Table) originals() []int {
	originals := make([]int, t.X.Rows)
	byHash := make(map[uint64][]int, t.X.Rows)
	for i := range originals {
		row := t.X.Row(i)
		hash := hashOf(row)
		at := slices.IndexFunc(byHash[hash], func(other int) bool { return slices.Equal(row, t.X.Row(other)) })
		if at < 0 {
			at, byHash[hash] = len(byHash[hash]), append(byHash[hash], i)
		}
		originals[i] = byHash[hash][at]
	}
	return originals
}

// hashOf mixes a row's values in turn. Adding zero makes −0 and 0 alike.
func hashOf(row []float32) (hash uint64) {
	const oddMixer = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio.
	for _, value := range row {
		hash = (hash ^ hash>>32 ^ uint64(math.Float32bits(value+0)) + 1) * oddMixer
	}
	return hash
}

// Shared returns how many of another table's rows have the same features as a row of this one.
func (t *Table) Shared(other *Table) (count int) {
	byHash := make(map[uint64][]float32, t.X.Rows)
	for _, row := range t.X.RowViews() {
		byHash[hashOf(row)] = row
	}
	for _, row := range other.X.RowViews() {
		if slices.Equal(row, byHash[hashOf(row)]) {
			count++
		}
	}
	return count
}

// noteSharedRows says if test rows repeat training rows. That is no fault: where
// columns take few values, different examples often agree in all of them.
func (t *Table) noteSharedRows() {
	if t.Test == nil {
		return
	}
	originals := t.originals()
	trained := make([]bool, len(originals))
	for i, original := range originals {
		trained[original] = trained[original] || !t.Test[i]
	}
	var shared []int
	for i, original := range originals {
		if t.Test[i] && trained[original] {
			shared = append(shared, i)
		}
	}
	if len(shared) > 0 {
		t.note("test rows with the same features as a training row: %s%s; if they are copies, the score is too high",
			t.place(shared[0]), andMore(len(shared)-1))
	}
}
