package table

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unsafe"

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

func isSpace(c byte) bool { return c == ' ' || c == '\t' }

// wordEnd returns the place of a text's first space, or its length.
func wordEnd(text string) (end int) {
	for end < len(text) && !isSpace(text[end]) {
		end++
	}
	return end
}

// nextWord splits the first word off a line. The word is empty if there is none.
func nextWord(line string) (word, rest string) {
	line = strings.TrimLeft(line, " \t")
	end := wordEnd(line)
	return line[:end], line[end:]
}

// eachSparseRow calls row with each line that holds an example: its label, if any, and the text of its pairs.
// Both are views of the line, and last only for the call.
func eachSparseRow(s source, row func(line int, label, pairs string) error) error {
	lines := s.lines()
	for lines.Next() {
		line := uncommented(lines.Bytes())
		text := sheet.Trim(unsafe.String(unsafe.SliceData(line), len(line))) //nolint:gosec // copies would cost as much as reading the numbers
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

// nextIndex splits the index and colon of the first pair off a text. The index is −1 if there are no more pairs.
func nextIndex(pairs string) (index int, rest string, err error) {
	start := 0
	for start < len(pairs) && isSpace(pairs[start]) {
		start++
	}
	end := start
	for ; end < len(pairs) && pairs[end]-'0' <= 9; end++ {
		index = min(10*index+int(pairs[end]-'0'), maxColumns+1)
	}
	switch {
	case start == len(pairs):
		return -1, "", nil
	case end == start || end == len(pairs) || pairs[end] != ':':
		word, _ := nextWord(pairs)
		return -1, "", fmt.Errorf("%.40q is not index:value, with an index from 0 up", word)
	case index > maxColumns:
		return -1, "", fmt.Errorf("index %.40s is above the limit of %d columns", pairs[start:end], maxColumns)
	}
	return index, pairs[end+1:], nil
}

// nextValue splits off the value that follows a colon. The format has no decimal comma.
func nextValue(pairs string) (value float32, rest string, err error) {
	value, length := sheet.LeadingFloat32(pairs)
	if length > 0 && (length == len(pairs) || isSpace(pairs[length])) {
		return value, pairs[length:], nil
	}
	text := pairs[:wordEnd(pairs)]
	number, ok := sheet.ParseNumber(text)
	if !ok || !fits(number) || strings.Contains(text, ",") {
		return 0, "", errors.New(unfit(text))
	}
	return float32(number), pairs[len(text):], nil
}

// indexRange returns the lowest and highest index of some pairs, or −1 for both if there are none.
// If they are taken to be in order, it reads only the first and last.
func indexRange(pairs string, ordered bool) (lowest, highest int, err error) {
	index, rest, err := nextIndex(pairs)
	if ordered {
		rest = rest[max(0, strings.LastIndexAny(rest, " \t")):]
	}
	for lowest, highest = index, index; index >= 0; index, rest, err = nextIndex(rest[wordEnd(rest):]) {
		lowest, highest = min(lowest, index), max(highest, index)
	}
	return lowest, highest, err
}

// measureLIBSVM reads the labels and lines, and finds the columns and the highest index.
func (t *Table) measureLIBSVM(s source, like *Columns, ordered bool) (highest int, err error) {
	t.own, t.Labels, t.Lines, highest = Columns{Sparse: true}, nil, nil, -1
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
		low, high, err := indexRange(pairs, ordered)
		if err != nil {
			return err
		}
		t.own.ZeroBased, highest = t.own.ZeroBased || low == 0, max(highest, high)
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

// readLIBSVM first takes each line's indices to be in order, as the format asks, which spares a reading of them.
func (t *Table) readLIBSVM(s source, like *Columns) error {
	if t.readPairs(s, like, true) == nil {
		return nil
	}
	return t.readPairs(s, like, false)
}

func (t *Table) readPairs(s source, like *Columns, ordered bool) error {
	highest, err := t.measureLIBSVM(s, like, ordered)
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
		for {
			index, rest, err := nextIndex(pairs)
			if index < 0 {
				return err
			}
			var value float32
			switch value, pairs, err = nextValue(rest); {
			case index > highest || ordered && index < first:
				return errChanged
			case err != nil:
				return fmt.Errorf("index %d: %w", index, err)
			case seenOn[index] == line:
				return fmt.Errorf("index %d is given twice", index)
			}
			seenOn[index] = line
			if column := index - first; column >= 0 && column < len(row) {
				row[column] = value
			}
		}
	})
	if err == nil && rows < t.X.Rows {
		err = fmt.Errorf("%s: %w", s.location, errChanged)
	}
	if err == nil {
		t.noteDropped(seenOn)
	}
	return err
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
