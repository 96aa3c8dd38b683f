package sheet

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"
)

// packed returns the least workbook that has these rows and styles.
func packed(rows, styles string) []byte {
	const relations = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="r" ` +
		`Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/`
	const main = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	for name, text := range map[string]string{
		"_rels/.rels":                relations + `officeDocument" Target="xl/workbook.xml"/></Relationships>`,
		"xl/_rels/workbook.xml.rels": relations + `worksheet" Target="worksheets/sheet1.xml"/></Relationships>`,
		"xl/workbook.xml": `<workbook` + main + ` xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">` +
			`<sheets><sheet name="s" sheetId="1" r:id="r"/></sheets></workbook>`,
		"xl/sharedStrings.xml":     `<sst` + main + `><si><t>a, b</t></si></sst>`,
		"xl/styles.xml":            `<styleSheet` + main + `>` + styles + `</styleSheet>`,
		"xl/worksheets/sheet1.xml": `<worksheet` + main + `><sheetData>` + rows + `</sheetData></worksheet>`,
	} {
		part, _ := archive.CreateHeader(&zip.FileHeader{Name: name})
		_, _ = io.WriteString(part, text)
	}
	_ = archive.Close()
	return file.Bytes()
}

const (
	someRows   = `<row r="2"><c r="A2" t="s"><v>0</v></c><c r="C2" s="1"><v>7.1759259259259259E-4</v></c><c r="D2"><v>1.1000000000000001</v></c></row>`
	someStyles = `<numFmts><numFmt numFmtId="164" formatCode="mm:ss"/></numFmts><cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs>`
	someBytes  = 64 << 10
)

func TestWorkbook(t *testing.T) {
	sheets, err := Workbook(packed(someRows, someStyles), "", someBytes)
	if err != nil || string(sheets[0].CSV) != "\n\"a, b\",,0:01:02.000,1.1\n" {
		t.Errorf("got %q, %v", sheets, err)
	}
	for code, want := range map[string]string{
		"h:mm": "1:30 (stored as hours and minutes)", "h:mm:ss": "1:30:00.000", "[mm]:ss": "1:30:00.000", "0%": "0.0625",
		"[s]": "1:30:00.000", "ss.00": "1:30:00.000", "[Red][M]": "1:30:00.000", `0.0\s`: "0.0625", "&quot;secs: &quot;0.0": "0.0625", "[White]0.0": "0.0625",
		"h.mm": "1:30 (stored as hours and minutes)",
	} {
		sheets, err := Workbook(packed(`<row><c s="1"><v>0.0625</v></c></row>`, strings.Replace(someStyles, "mm:ss", code, 1)), "", someBytes)
		if err != nil || string(sheets[0].CSV) != want+"\n" {
			t.Errorf("%s: got %q, %v", code, sheets, err)
		}
	}
	for name, rows := range map[string]string{
		"large":  strings.Repeat(" ", someBytes),
		"sparse": strings.Repeat(`<row><c r="XFD1"><v>1</v></c></row>`, 100),
	} {
		if _, err := Workbook(packed(rows, ""), "", someBytes); err == nil || !strings.Contains(err.Error(), "too large when unpacked") {
			t.Errorf("%s: the error is %v", name, err)
		}
	}
}

const formulaRows = `<row r="2"><c r="A2"><v>7</v></c><c r="B2"><f>1</f><v/></c><c r="C2" t="str"><f>""</f><v></v></c><c r="D2"><f>2</f><v>2</v></c></row>` +
	`<row r="3"><c r="B3" t="str"><f>1</f></c></row><row r="5"><c r="B5"><v>1</v></c></row>` +
	`</sheetData><mergeCells><mergeCell ref="A2:A4"/><mergeCell ref="B5:C5"/></mergeCells><sheetData>`

func TestFormulasAndMergedCells(t *testing.T) {
	sheets, err := Workbook(packed(formulaRows, ""), "", someBytes)
	if err != nil || string(sheets[0].CSV) != "\n7,"+Unsaved+",,2\n7,"+Unsaved+"\n\n,1\n" {
		t.Errorf("got %q, %v", sheets, err)
	}
}

func FuzzWorkbook(f *testing.F) {
	f.Add(formulaRows, "")
	f.Add(someRows, someStyles)
	f.Fuzz(func(t *testing.T, rows, styles string) {
		sheets, err := Workbook(packed(rows, styles), "", someBytes)
		if err == nil && (len(sheets) != 1 || len(sheets[0].CSV) > someBytes) {
			t.Errorf("got %d sheets", len(sheets))
		}
	})
}
