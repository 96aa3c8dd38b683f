package table

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/kinema/internal/sheet"
	"example.com/kinema/learn/matrix"
)

// libsvmStart matches a line up to its first pair: perhaps a label, then index:value.
var libsvmStart = regexp.MustCompile(`^\s*([^\s:;]+\s+)?(qid|-?\d+):[^\s:;,]*(,\d*)?(\s|$)`)

// isLIBSVM reports whether most lines are LIBSVM's. One is not enough: a title may hold a time of day.
func isLIBSVM(top *sheet.Top) bool {
	votes := 0
	for i := range top.Len() {
		switch line := uncommented(top.Line(i)); {
		case libsvmStart.Match(line):
			votes++
		case votes <= 0 && isHeader(line):
			return false // What looks like pairs below it is times, or names such as 7:1402.
		case bytes.ContainsAny(bytes.TrimSpace(line), sheet.Separators):
			votes--
		}
	}
	return votes > 0
}

// isHeader reports whether a line is the header of a CSV table or of a manifest.
func isHeader(line []byte) bool {
	cells := strings.FieldsFunc(string(line), func(r rune) bool { return r == '"' || strings.ContainsRune(sheet.Separators, r) })
	return len(cells) > 1 && (slices.ContainsFunc(cells, isLabelName) || slices.ContainsFunc(cells, isPathName))
}

func uncommented(line []byte) []byte {
	line, _, _ = bytes.Cut(line, []byte("#"))
	return line
}

// nextWord splits the first word off a line. The word is empty if there is none.
func nextWord(line string) (word, rest string) {
	start := 0
	for start < len(line) && (line[start] == ' ' || line[start] == '\t') {
		start++
	}
	end := start
	for end < len(line) && line[end] != ' ' && line[end] != '\t' {
		end++
	}
	return line[start:end], line[end:]
}

// eachSparseRow calls row with each line that holds an example: its label, if any, and the text of its pairs.
func eachSparseRow(s source, row func(line int, label, pairs string) error) error {
	lines := s.lines()
	for lines.Next() {
		text := sheet.Trim(string(uncommented(lines.Bytes())))
		if text == "" {
			continue
		}
		label, pairs := nextWord(text)
		if strings.Contains(label, ":") {
			label, pairs = "", text
		}
		if word, rest := nextWord(pairs); strings.HasPrefix(word, "qid:") {
			pairs = rest
		}
		if err := row(lines.Number, label, pairs); err != nil {
			return sheet.ErrorAt(s.location, lines.Number, "%v", err)
		}
	}
	return lines.Err()
}

// eachPair calls pair with each index, and its value's text.
func eachPair(pairs string, pair func(index int, value string) error) error {
	for word, rest := nextWord(pairs); word != ""; word, rest = nextWord(rest) {
		index, digits := 0, 0
		for ; digits < len(word) && '0' <= word[digits] && word[digits] <= '9'; digits++ {
			index = min(10*index+int(word[digits]-'0'), maxColumns+1)
		}
		if digits == 0 || digits == len(word) || word[digits] != ':' {
			return fmt.Errorf("%.40q is not index:value, with an index from 0 up", word)
		}
		if index > maxColumns {
			return fmt.Errorf("index %.40s is above the limit of %d columns", word[:digits], maxColumns)
		}
		if err := pair(index, word[digits+1:]); err != nil {
			return err
		}
	}
	return nil
}

// measureLIBSVM reads the labels and lines, and finds the columns and the highest index.
func (t *Table) measureLIBSVM(s source, like *Columns) (highest int, err error) {
	t.own, highest = Columns{Sparse: true}, -1
	paired := map[string]bool{} // The labels that some line follows with pairs.
	err = eachSparseRow(s, func(line int, label, pairs string) error {
		switch {
		case label == "" && like == nil:
			return errors.New("no label before the first index:value")
		case strings.Contains(label, ","):
			return fmt.Errorf("%.40q is not one label; a row has one class, and spaces between its pairs", label)
		case len(t.Lines) > 0 && (label == "") != (t.Labels == nil):
			return fmt.Errorf("only one of this line and line %d has a label; give it in every row or in none", t.Lines[0])
		case label != "":
			label = strings.Clone(label)
			t.Labels, paired[label] = append(t.Labels, label), paired[label] || pairs != ""
		}
		t.Lines = append(t.Lines, line)
		err := eachPair(pairs, func(index int, _ string) error {
			t.own.ZeroBased, highest = t.own.ZeroBased || index == 0, max(highest, index)
			return nil
		})
		if err != nil {
			return err
		}
		if t.own.Count = max(0, highest+1-t.own.firstIndex()); like != nil {
			t.own.Count = like.Count
		}
		return checkSize(len(t.Lines), t.own.Count)
	})
	if err == nil && t.own.Count == 0 {
		err = fmt.Errorf("%s: no features: no line has an index:value", s.location)
	}
	if like != nil && like.Sparse {
		t.own.ZeroBased = like.ZeroBased
	}
	if err != nil {
		return 0, err
	}
	// A label alone is a row of zeros, but a stray word is more likely a title.
	if at := slices.IndexFunc(t.Labels, func(label string) bool { return !paired[label] && !isNumeric(label) }); at >= 0 {
		return 0, sheet.ErrorAt(s.location, t.Lines[at], "%.40q has no index:value; begin the line with # if it is a comment", t.Labels[at])
	}
	return highest, nil
}

var errChanged = errors.New("the file changed while it was read")

func (t *Table) readLIBSVM(s source, like *Columns) error {
	highest, err := t.measureLIBSVM(s, like)
	if err != nil {
		return err
	}
	t.X = matrix.New(len(t.Lines), t.own.Count)
	first, rows := t.own.firstIndex(), 0
	seenOn := make([]int, highest+1) // The latest line with each index.
	err = eachSparseRow(s, func(line int, _, pairs string) error {
		if rows++; rows > t.X.Rows {
			return errChanged
		}
		row := t.X.Row(rows - 1)
		return eachPair(pairs, func(index int, text string) error {
			value, ok := sparseValue(text)
			switch {
			case index > highest:
				return errChanged
			case !ok:
				return fmt.Errorf("index %d: %s", index, unfit(text))
			case seenOn[index] == line:
				return fmt.Errorf("index %d is given twice", index)
			}
			seenOn[index] = line
			if column := index - first; column >= 0 && column < len(row) {
				row[column] = value
			}
			return nil
		})
	})
	if err == nil && rows < t.X.Rows {
		err = fmt.Errorf("%s: %w", s.location, errChanged)
	}
	t.noteDropped(seenOn)
	return err
}

// sparseValue reads a value. The format has no decimal comma.
func sparseValue(text string) (float32, bool) {
	if text == "1" { // Most values in sparse files.
		return 1, true
	}
	value, ok := sheet.ParseNumber(text)
	return float32(value), ok && fits(value) && !strings.Contains(text, ",")
}

// noteDropped says which indices lay outside the training table's.
func (t *Table) noteDropped(seenOn []int) {
	first, last := t.own.firstIndex(), t.own.firstIndex()+t.own.Count-1
	var dropped []int
	for index, line := range seenOn {
		if line > 0 && (index < first || index > last) {
			dropped = append(dropped, index)
		}
	}
	if len(dropped) > 0 {
		t.note("left out index %d%s: the training table has only %d to %d", dropped[0], andMore(len(dropped)-1), first, last)
	}
}

func andMore(n int) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf(" and %d more", n)
}
