package sheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

const secondsPerDay = 24 * 60 * 60

var errNotWorkbook = errors.New("not an .xlsx workbook, or one that is damaged or has a password")

// Sheet is a sheet of a workbook.
type Sheet struct {
	Name string
	CSV  []byte // A line for each row.
}

// Workbook returns the visible sheets of an .xlsx file that hold anything, or the only one that is asked for. Numbers
// are written in full, whatever their format hides, and times as h:mm:ss. Limit bounds both the unpacked file and the result.
func Workbook(file []byte, only string, limit int) (sheets []Sheet, err error) {
	defer func() {
		if recover() != nil { // excelize trusts the indices in a file
			sheets, err = nil, errNotWorkbook
		}
	}()
	tooLarge := fmt.Errorf("too large when unpacked; the limit is %d MiB", limit>>20)
	// With both limits equal, nothing goes to temporary files.
	book, err := excelize.OpenReader(bytes.NewReader(file), excelize.Options{UnzipSizeLimit: int64(limit), UnzipXMLSizeLimit: int64(limit)})
	if err != nil && strings.Contains(err.Error(), "unzip size exceeds") {
		return nil, tooLarge
	} else if err != nil {
		return nil, errNotWorkbook
	}
	defer book.Close() //nolint:errcheck // only read
	plainFormats(book)
	names := book.GetSheetList()
	for _, name := range names {
		if visible, _ := book.GetSheetVisible(name); only == "" && !visible || only != "" && Folded(name) != Folded(only) {
			continue
		}
		text, err := sheetText(book, name, limit)
		if limit -= len(text); limit < 0 {
			return nil, tooLarge
		} else if err != nil {
			return nil, errNotWorkbook
		}
		if len(bytes.TrimSpace(text)) > 0 {
			sheets = append(sheets, Sheet{name, text})
		}
	}
	if len(sheets) == 0 && only != "" {
		return nil, fmt.Errorf("the sheet %q is absent or empty; the sheets are %s", only, strings.Join(names, ", "))
	} else if len(sheets) == 0 {
		return nil, errors.New("every sheet is empty")
	}
	return sheets, nil
}

// decoration matches what a number format only prints: quoted and escaped text, padding, colours, conditions and locales.
var decoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[(?:[^hms\]][^\]]*|magenta)\]`)

// plainFormats rewrites a workbook's own number formats, so that a number is shown with a colon if, and only if, it is a time.
func plainFormats(book *excelize.File) {
	if book.Styles == nil || book.Styles.NumFmts == nil {
		return
	}
	for _, format := range book.Styles.NumFmts.NumFmt {
		code := decoration.ReplaceAllString(strings.ToLower(format.FormatCode), "")
		switch hours := strings.Contains(code, "h"); {
		case hours && strings.Contains(code, "m") && !strings.Contains(code, "s"):
			format.FormatCode = "[h]:mm"
		case hours || strings.Contains(code, "s") || strings.Contains(code, "[m"):
			format.FormatCode = "[h]:mm:ss"
		default:
			format.FormatCode = "General"
		}
		format.FormatCode16 = ""
	}
}

// sheetText stops once it has passed the limit. It reads the sheet twice, because only a cell's format tells a time from a number.
func sheetText(book *excelize.File, name string, limit int) ([]byte, error) {
	stored, storedErr := book.Rows(name)
	shown, shownErr := book.Rows(name)
	layout, layoutErr := readLayout(sheetXML(book, name))
	if err := errors.Join(storedErr, shownErr, layoutErr); err != nil {
		return nil, err
	}
	var text bytes.Buffer
	lines := csv.NewWriter(&text)
	for row := 1; text.Len() <= limit && stored.Next() && shown.Next(); row++ {
		cells, storedErr := stored.Columns(excelize.Options{RawCellValue: true})
		looks, shownErr := shown.Columns(excelize.Options{})
		if err := errors.Join(storedErr, shownErr); err != nil {
			return nil, err
		}
		looks = append(looks, make([]string, max(0, len(cells)-len(looks)))...)
		for i := range cells {
			cells[i] = cellText(cells[i], looks[i])
		}
		_ = lines.Write(layout.fill(row, cells)) // A buffer cannot fail.
	}
	lines.Flush()
	return text.Bytes(), stored.Error()
}

var (
	lineBreaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")
	twoFields  = regexp.MustCompile(`^(\d+):(\d\d)(?: ?[AaPp][Mm])?$`)
)

// cellText returns what a cell means, from what is stored and what is shown.
func cellText(stored, shown string) string {
	value, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil || stored == shown:
		return lineBreaks.Replace(stored[:min(len(stored), 2*MaxCellBytes)])
	case !strings.Contains(shown, ":") || !(value >= 0 && value < math.MaxInt32):
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	millis := int64(math.Round(value * secondsPerDay * 1000))
	hours, minutes := millis/3_600_000, millis/60_000%60
	// Excel takes 1:30 for an hour and a half, where the user may have meant 90 seconds. No reader accepts this for a time.
	if fields := twoFields.FindStringSubmatch(shown); fields != nil && millis > 0 && millis%60_000 == 0 {
		first, _ := strconv.ParseInt(fields[1], 10, 64)
		if slices.Contains([]int64{hours, hours % 24, (hours+11)%12 + 1}, first) && fields[2] == fmt.Sprintf("%02d", minutes) {
			return shown + " (stored as hours and minutes)"
		}
	}
	return fmt.Sprintf("%d:%02d:%02d.%03d", hours, minutes, millis/1000%60, millis%1000)
}
