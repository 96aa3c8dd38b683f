package dataset

import (
	"cmp"

	"example.com/kinema/features/plane"
	"example.com/kinema/internal/files"
)

// Boxes says where the figure is: by a clip's absolute path, as in Row.Path,
// then by the frame's index from 0. Boxes are in the clip's own pixels.
type Boxes map[string]map[int]plane.Rect

var boxesForm = form{required: []string{"path", "frame", "x", "y", "width", "height"}}

// LoadBoxes reads a CSV file with the columns path, frame, x, y, width and
// height. Paths are relative to the file, and x and y are the top left corner.
// A frame with no row, or with those four cells empty, has no box.
func LoadBoxes(location string) (Boxes, error) {
	dir, err := absolute(files.Dir(location))
	if err != nil {
		return nil, err
	}
	text, err := readText(location)
	if err != nil {
		return nil, err
	}
	return parseBoxes(location, text, newLocator(dir))
}

func parseBoxes(location string, text []byte, clips *locator) (Boxes, error) {
	top, err := readTop(location, text)
	if err != nil {
		return nil, err
	}
	h, found := findHeader(top, nil, boxesForm)
	if !found {
		return nil, noHeader(location, top, nil, boxesForm)
	}
	boxes, err := h.open(top, clips).boxes()
	return boxes, cmp.Or(clips.err, err)
}

func (t *table) boxes() (Boxes, error) {
	boxes := Boxes{}
	pixels := func(column string) float32 { return float32(t.number(column)) }
	for t.next() {
		name, path := t.clip()
		frame := t.frame("frame")
		if t.text("x")+t.text("y")+t.text("width")+t.text("height") == "" {
			continue
		}
		box := plane.Rect{X: pixels("x"), Y: pixels("y"), W: pixels("width"), H: pixels("height")}
		if box.W <= 0 || box.H <= 0 {
			t.Fail("width and height must be above 0; leave out a frame that has no figure")
		}
		if earlier, ok := boxes[path][frame]; ok && earlier != box {
			t.Fail("frame %d of %s already has another box", frame, name)
		}
		if boxes[path] == nil {
			boxes[path] = map[int]plane.Rect{}
		}
		boxes[path][frame] = box
	}
	if err := cmp.Or(t.finish()...); err != nil {
		return nil, err
	}
	return boxes, nil
}
