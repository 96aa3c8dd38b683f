package dataset

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/kinema/features/video"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/sheet"
)

// eachLine calls read on each line that is neither empty nor a comment, and records its faults.
func (r *reader) eachLine(location string, text []byte, read func(line string, number int) error) error {
	lines := sheet.NewLines(location, bytes.NewReader(text))
	for len(r.set.Faults) < maxFaults && len(r.set.Rows) <= maxRows && lines.Next() {
		line := tidyLine(lines.Bytes())
		if line == "" {
			continue
		}
		err := sheet.CheckText("the line", line)
		if err == nil {
			err = read(line, lines.Number)
		}
		if err != nil {
			r.set.Faults = append(r.set.Faults, sheet.ErrorAt(location, lines.Number, "%v", sheet.Worded(err)))
		}
	}
	return lines.Err()
}

// tidyLine returns a line with spaces for tabs and no padding. A comment becomes empty.
func tidyLine(text []byte) string {
	line := sheet.Trim(strings.ReplaceAll(string(text), "\t", " "))
	if strings.HasPrefix(line, "# ") || strings.Trim(line, "#,; ") == "" {
		return ""
	}
	return line
}

var (
	fieldGap = regexp.MustCompile(`[\s\p{Zs},;]+`)
	// severalFields matches a label that is more likely to be further columns, such as times.
	severalFields = regexp.MustCompile(`[,;]|^[\d.:]+\s+[\d.:]+(\s|$)|\s[\d.:]+\s+[\d.:]+$`)
)

func isMedia(name string) bool { return video.IsVideo(name) || video.IsImage(name) }

func unquoted(field string) string { return strings.Trim(field, `"`) }

// splitEntry cuts a list's line after the name of a video or image, or else before its last word.
func splitEntry(line string) (name, label string) {
	name = line
	if !isMedia(unquoted(line)) {
		for _, gap := range fieldGap.FindAllStringIndex(line, -1) {
			if name, label = line[:gap[0]], line[gap[1]:]; isMedia(unquoted(name)) {
				break
			}
		}
	}
	return unquoted(name), unquoted(label)
}

// isList reports whether the first lines are paths, perhaps with labels. With a class file, any word before a number is a path.
func isList(top *sheet.Top, numbered bool) bool {
	const enough = 5
	entries := 0
	for i := 0; i < top.Len() && entries < enough; i++ {
		line := tidyLine(top.Line(i))
		if line == "" {
			continue
		}
		if len(line) > sheet.MaxCellBytes {
			return false
		}
		name, label := splitEntry(line)
		_, notNumber := strconv.Atoi(label)
		isFolder := !fieldGap.MatchString(name) && (strings.ContainsAny(name, `/\`) || numbered && notNumber == nil)
		if entries++; !isMedia(name) && !isFolder || severalFields.MatchString(label) {
			return false
		}
	}
	return entries > 0
}

// list reads lines of a path and a label. With no label, it is the folder that the path lies in.
func (r *reader) list(location string, text []byte) error {
	return r.eachLine(location, text, func(line string, number int) (err error) {
		row := Row{Line: number}
		row.Name, row.Label = splitEntry(line)
		row.Label = norm.NFC.String(cmp.Or(row.Label, path.Base(path.Dir(portable(row.Name)))))
		if row.Name == "" || strings.Trim(row.Label, "./") == "" || severalFields.MatchString(row.Label) {
			return fmt.Errorf("%q is not a path and one label; for more columns, add a header as in a manifest", line)
		}
		if row.Path, err = r.clips.locate(row.Name); err == nil {
			r.add(row)
		}
		return err
	})
}

// classLists reads folders called train and test that hold no clips but a list for each class, as in
// train/bowling.txt. Each line names a clip in the class's folder, with or without its extension.
func (r *reader) classLists(top *folder) (found bool, err error) {
	if slices.ContainsFunc(top.folders, func(f *folder) bool { _, is := sheet.SplitNamed(f.name()); return is }) {
		return false, nil
	}
	for _, folder := range top.barren {
		test, isSplit := sheet.SplitNamed(files.Base(folder))
		if !isSplit {
			continue
		}
		lists, err := files.Contents(files.Background, folder)
		if err != nil {
			return false, sheet.Worded(err)
		}
		for _, list := range lists {
			if !hasExtension(list.Location, ".txt") {
				continue
			}
			found, r.set.HasSplit = true, true
			if err := r.classList(list.Location, test); err != nil {
				return false, err
			}
		}
	}
	return found, nil
}

func (r *reader) classList(location string, test bool) error {
	text, err := r.readList(location)
	if err != nil {
		return err
	}
	class := norm.NFC.String(stemOf(location))
	return r.eachLine(location, text, func(line string, number int) error {
		name := path.Base(portable(line))
		found, err := r.clips.byStem(class, name)
		found = cmp.Or(found, files.Join(r.clips.dir, class, name))
		if err == nil {
			r.add(Row{Path: found, Name: class + "/" + files.Base(found), Label: class, Test: test, Line: number})
		}
		return err
	})
}

// The lines of a class file that give their own numbers.
var (
	numberFirst = regexp.MustCompile(`^(?P<number>\d{1,9})[\s\p{Zs},;:]+(?P<name>.+)$`)
	numberLast  = regexp.MustCompile(`^(?P<name>.+?)[\s\p{Zs},;:]+(?P<number>\d{1,9})$`)
)

// classNames reads a class file: names that count from 0, unless every line has a number before its name, or every line after.
func (r *reader) classNames(location string, text []byte) (map[int]string, error) {
	var lines []string
	err := r.eachLine(location, text, func(line string, _ int) error {
		lines = append(lines, norm.NFC.String(line))
		return nil
	})
	names := map[int]string{}
	for _, form := range []*regexp.Regexp{numberFirst, numberLast} {
		other := func(line string) bool { return !form.MatchString(line) }
		if len(lines) > 2 && !slices.ContainsFunc(lines[1:], other) && other(lines[0]) {
			lines = lines[1:] // a header
		}
		if slices.ContainsFunc(lines, other) {
			continue
		}
		for _, line := range lines {
			match := form.FindStringSubmatch(line)
			number, _ := strconv.Atoi(match[form.SubexpIndex("number")]) // The form admits only a few digits.
			if names[number] != "" {
				return nil, fmt.Errorf("%s: two classes have the number %d", location, number)
			}
			names[number] = unquoted(match[form.SubexpIndex("name")])
		}
		return names, err
	}
	for i, line := range lines {
		names[i] = unquoted(line)
	}
	return names, err
}

// nameClasses replaces the labels that are numbers, if there is a class file.
func (r *reader) nameClasses() error {
	if r.ClassFile == "" {
		return nil
	}
	text, err := r.readList(r.ClassFile)
	if err != nil {
		return err
	}
	names, err := r.classNames(r.ClassFile, text)
	if err != nil {
		return err
	}
	for i, row := range r.set.Rows {
		number, err := strconv.Atoi(row.Label)
		if errors.Is(err, strconv.ErrSyntax) {
			continue
		}
		if names[number] == "" {
			return fmt.Errorf(`%s: %s: %s has no class %s; its lines count from 0, unless they are numbered as in "1 walk"`,
				r.set.Source, row.Place(), r.ClassFile, row.Label)
		}
		r.set.Rows[i].Label = names[number]
	}
	return nil
}
