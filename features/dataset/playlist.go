package dataset

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"example.com/kinema/features/video"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/sheet"
)

// maxPlaylist is the most files in one observation: a week of ten-minute files.
const maxPlaylist = 1000

// An observation is one session in BORIS.
type observation struct {
	playlist []mediaFile // Of the first player. Others show the same time from other cameras.
	total    float64     // Its length in seconds, or 0 if the export does not say.
	group    string
	events   []event
}

type mediaFile struct {
	name, path string
	seconds    float64 // 0 until it is known.
}

var firstPlayer = regexp.MustCompile(`(?i)^player #1:(.*?)(?:\|? ?player #\d:.*)?$`)

// observation reads what the current row, and the lines above the header, say of the row's files.
func (t *table) observation() *observation {
	o, names := new(observation), t.aboveValues("Player #1")
	for _, column := range []string{"playlist", "path"} {
		if player := firstPlayer.FindStringSubmatch(t.Cell(t.place(column))); player != nil && names == nil {
			names = strings.FieldsFunc(player[1], func(r rune) bool { return r == ';' })
		}
	}
	durations, _, _ := strings.Cut(t.Cell(t.place("durations")), "|")
	seconds := strings.Split(durations, ";")
	for i, name := range names {
		file := mediaFile{name: sheet.Trim(name)}
		if err := sheet.CheckText("the media file", file.name); err != nil {
			t.Fail("%v", err)
		}
		if len(seconds) == len(names) {
			file.seconds, _ = sheet.ParseNumber(sheet.Trim(seconds[i])) // Otherwise it is measured.
		}
		o.playlist = append(o.playlist, file)
	}
	if names == nil {
		o.total, _ = sheet.ParseNumber(t.text("total"))
	}
	return o
}

// settle finds an observation's files, and measures those whose length is needed and not given.
func (r *reader) settle(t *table, o *observation) (err error) {
	if o.playlist == nil { // Then only the events name the files, and the total must show that none is missing.
		for _, e := range o.events {
			if len(o.playlist) <= maxPlaylist && !slices.Contains(o.playlist, mediaFile{name: e.Name}) {
				o.playlist = append(o.playlist, mediaFile{name: e.Name})
			}
		}
	}
	if len(o.playlist) > maxPlaylist {
		return fmt.Errorf("an observation may have at most %d files", maxPlaylist)
	}
	sum := 0.0
	for i := range o.playlist {
		file := &o.playlist[i]
		if file.name == "" {
			file.name, file.path = t.ownName, t.ownPath
		} else if file.path, err = t.clips.locate(file.name); err != nil {
			return sheet.Worded(err)
		}
		if file.path == "" {
			return errors.New("the media file is empty")
		}
		if known := file.seconds > 0 && file.seconds <= maxNumber; !known && (o.total > 0 || i < len(o.playlist)-1) {
			index, err := r.measure(files.Background, file.path)
			if _, isFault := errors.AsType[*video.Error](err); isFault && len(o.playlist) == 1 {
				o.total = 0 // It is reported when it is read.
				continue
			} else if err != nil {
				return fmt.Errorf("the observation has several files, whose lengths are needed: %w", err)
			}
			file.seconds = timeOf(index, math.Inf(1))
		}
		sum += file.seconds
	}
	// Players disagree a little about a file's length, as when its sound outlasts its pictures.
	if o.total > 0 && math.Abs(sum-o.total) > float64(len(o.playlist)) {
		return fmt.Errorf("the observation lasts %.1f s, but the files that its events name last %.1f s; export it as tabular events, which list every file", o.total, sum)
	}
	o.group = realPath(o.playlist[0].path)
	return nil
}
