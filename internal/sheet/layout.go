package sheet

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"regexp"
	"strings"

	"github.com/xuri/excelize/v2"
)

// Unsaved stands in a workbook's text for a formula that has no value, so that it is refused only where it is used.
const Unsaved = "(a formula with no saved value)"

// A layout is what excelize's stream of rows does not tell. Its other calls hold a whole sheet in memory.
type layout struct {
	unsaved map[int][]int   // The columns of such formulas, by row. Both count from 1.
	merges  map[int][]merge // By their first row.
	open    map[int]merge   // The latest in each column.
}

// A merge is a cell that spans several rows.
type merge struct {
	column, lastRow int
	text            string
}

// sheetXML returns the part of a workbook that holds a sheet.
func sheetXML(book *excelize.File, name string) (part []byte) {
	read := func(name string) []byte {
		content, _ := book.Pkg.Load(name)
		text, _ := content.([]byte)
		return text
	}
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		}
	}
	_ = xml.Unmarshal(read("xl/_rels/workbook.xml.rels"), &links) // The rows can be read without it.
	for _, s := range book.WorkBook.Sheets.Sheet {
		for _, link := range links.Relationship {
			if s.Name == name && s.ID == link.ID {
				return read(path.Join("xl", strings.TrimPrefix(link.Target, "/xl/")))
			}
		}
	}
	return nil
}

var formulaOrMerge = regexp.MustCompile(`<(\w+:)?(f|mergeCell)[\s/>]`)

func readLayout(part []byte) (*layout, error) {
	l := &layout{map[int][]int{}, map[int][]merge{}, map[int]merge{}}
	if !formulaOrMerge.Match(part) {
		return l, nil
	}
	decoder := xml.NewDecoder(bytes.NewReader(part))
	for row := 0; ; {
		token, err := decoder.Token()
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == "row" {
			row, err = l.readRow(decoder, start, row+1)
		} else if ok && start.Name.Local == "mergeCell" {
			err = l.readMerge(decoder, start)
		}
		if errors.Is(err, io.EOF) {
			return l, nil
		} else if err != nil {
			return nil, err
		}
	}
}

// readRow returns the row's number, which is next unless it has its own.
func (l *layout) readRow(decoder *xml.Decoder, start xml.StartElement, next int) (int, error) {
	var row struct {
		Number int `xml:"r,attr"`
		Cells  []struct {
			Name    string  `xml:"r,attr"`
			Type    string  `xml:"t,attr"`
			Formula *string `xml:"f"`
			Value   *string `xml:"v"`
			Inline  *string `xml:"is"`
		} `xml:"c"`
	}
	err := decoder.DecodeElement(&row, &start)
	number, column := cmp.Or(row.Number, next), 0
	for _, cell := range row.Cells {
		named, _, _ := excelize.CellNameToCoordinates(cell.Name)
		if column++; named > 0 {
			column = named
		}
		saved := cell.Inline != nil || cell.Value != nil && (*cell.Value != "" || cell.Type == "str") // A formula may give "".
		if cell.Formula != nil && !saved {
			l.unsaved[number] = append(l.unsaved[number], column)
		}
	}
	return number, err
}

func (l *layout) readMerge(decoder *xml.Decoder, start xml.StartElement) error {
	var cell struct {
		Corners string `xml:"ref,attr"`
	}
	err := decoder.DecodeElement(&cell, &start)
	from, to, _ := strings.Cut(cell.Corners, ":")
	column, first, _ := excelize.CellNameToCoordinates(from)
	if _, last, _ := excelize.CellNameToCoordinates(to); column > 0 && last > first {
		l.merges[first] = append(l.merges[first], merge{column: column, lastRow: last})
	}
	return err
}

// fill marks a row's unsaved formulas and, if it holds anything, repeats the merged cells that reach down to it. Call it for each row in turn.
func (l *layout) fill(row int, cells []string) []string {
	at := func(column int) *string {
		cells = append(cells, make([]string, max(0, column-len(cells)))...)
		return &cells[column-1]
	}
	for _, column := range l.unsaved[row] {
		*at(column) = Unsaved
	}
	if len(cells) > 0 {
		for column, m := range l.open {
			if row <= m.lastRow {
				*at(column) = m.text
			} else {
				delete(l.open, column)
			}
		}
	}
	for _, m := range l.merges[row] {
		m.text = *at(m.column)
		l.open[m.column] = m
	}
	return cells
}
