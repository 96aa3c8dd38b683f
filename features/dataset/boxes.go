package dataset

import "example.com/kinema/features/plane"

// Boxes says where the figure is: by a clip's absolute path, as in Row.Path,
// then by the frame's index from 0. Boxes are in the clip's own pixels.
type Boxes map[string]map[int]plane.Rect

var boxColumns = []string{"path", "frame", "x", "y", "width", "height"}

// LoadBoxes reads a CSV file with the columns path, frame, x, y, width and
// height. Paths are relative to the file, and x and y are the top left corner.
// A frame with no row, or with those four cells empty, has no box.
func LoadBoxes(location string) (Boxes, error) {
	return readTable(location, boxColumns, nil, (*table).boxes)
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
	if err := t.Finish(); err != nil {
		return nil, err
	}
	return boxes, nil
}
