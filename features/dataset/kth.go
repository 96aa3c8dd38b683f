package dataset

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/sheet"
)

// The lines of 00sequences.txt, which comes with the KTH data set (Schüldt, Laptev and Caputo, 2004).
var (
	kthSplit = regexp.MustCompile(`^(Training|Validation|Test): +person([\d, ]+)$`)
	kthClip  = regexp.MustCompile(`^(person(\d+)_([a-z]+)_d\d) +(?:frames +(.+)|\*missing\*)$`)
	kthRange = regexp.MustCompile(`^ *([1-9]\d{0,6})-([1-9]\d{0,6}) *$`)
)

func isKTH(top *sheet.Top) bool {
	for i := range top.Len() {
		if kthClip.MatchString(tidyLine(top.Line(i))) {
			return true
		}
	}
	return false
}

// kth reads a row for each range. Validation people are trained on, as cross-validation takes their place.
func (r *reader) kth(location string, text []byte) error {
	isTest := map[string]bool{}
	r.set.Grouping, r.set.HasSplit = "person", true
	return r.eachLine(location, text, func(line string, number int) error {
		if split := kthSplit.FindStringSubmatch(line); split != nil {
			for _, person := range fieldGap.Split(split[2], -1) {
				isTest[person] = split[1] == "Test"
			}
		}
		clip := kthClip.FindStringSubmatch(line)
		if clip == nil && strings.HasPrefix(line, "person") {
			return fmt.Errorf("%q is not a clip and its frames", line)
		}
		if clip == nil || clip[4] == "" {
			return nil
		}
		name, person, action, ranges := clip[1], clip[2], clip[3], clip[4]
		test, known := isTest[person]
		if !known {
			return fmt.Errorf("person%s is not on a line above that begins with Training, Validation or Test", person)
		}
		// The archives hold bare files, which people unpack into a folder each or all together.
		inFolder, folderErr := r.clips.byStem(action, name+"_uncomp")
		loose, looseErr := r.clips.byStem(".", name+"_uncomp")
		path := cmp.Or(inFolder, loose, files.Join(r.clips.dir, action, name+"_uncomp.avi"))
		for frames := range strings.SplitSeq(ranges, ",") {
			var first, last int // from 1, both included
			if bounds := kthRange.FindStringSubmatch(frames); bounds != nil {
				first, _ = strconv.Atoi(bounds[1]) // The form admits only a few digits.
				last, _ = strconv.Atoi(bounds[2])
			}
			if first == 0 || last < first {
				return fmt.Errorf("%q is not a range of frames such as 1-95", frames)
			}
			r.add(Row{
				Path: path, Name: files.Base(path), Label: action, Group: "person" + person, Test: test,
				Range: Range{StartFrame: first - 1, EndFrame: last}, Line: number,
			})
		}
		return cmp.Or(folderErr, looseErr)
	})
}
