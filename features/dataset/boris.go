package dataset

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"example.com/kinema/internal/sheet"
)

// borisHeadings has those of BORIS 8 and later first, and then those of earlier versions.
var borisHeadings = map[string][]string{
	"path":        {"Media file name", "Media file path", "Media file"},
	"label":       {"Behavior", "Behaviour"},
	"status":      {"Behavior type", "Status"},
	"time":        {"Time"},
	"start":       {"Start (s)"},
	"end":         {"Stop (s)"},
	"subject":     {"Subject"},
	"observation": {"Observation id"},
	"playlist":    {"Source"},
	"durations":   {"Media duration (s)"},
	"total":       {"Total length"},
	"offset":      {"Time offset (s)"},
}

var (
	borisOptional = []string{"path", "subject", "observation", "playlist", "durations", "total", "offset"}
	// BORIS calls these its aggregated and its tabular events.
	borisBouts  = form{[]string{"label", "status", "start", "end", "observation"}, borisOptional, borisHeadings, (*reader).boris}
	borisEvents = form{[]string{"label", "status", "time"}, borisOptional, borisHeadings, (*reader).boris}
)

// An event is a row of a BORIS export. Its times are on the observation's clock, less its offset.
type event struct {
	Row
	status     string
	state      string // What a START and its STOP have in common.
	start, end float64
}

// boris reads an export of events. Each observation's files play one after another, on one clock.
func (r *reader) boris(t *table) {
	var order []*observation
	observations, points := map[string]*observation{}, 0
	for t.next() {
		subject := cmp.Or(norm.NFC.String(t.text("subject")), "No focal subject")
		if !r.wants(subject) {
			continue
		}
		e, id := t.event(subject), norm.NFC.String(t.text("observation"))
		if !t.has("observation") && t.aboveValues("Player #1") == nil {
			id = e.Name // Nothing says that its files share a clock.
		}
		if observations[id] == nil {
			observations[id] = t.observation()
			order = append(order, observations[id])
		}
		if o := observations[id]; t.sound() {
			o.events = append(o.events, e)
		}
	}
	for _, o := range order {
		slices.SortStableFunc(o.events, func(a, b event) int { return cmp.Compare(a.start, b.start) })
		if len(o.events) == 0 {
			continue
		}
		if err := r.settle(t, o); err != nil {
			t.faults = append(t.faults, sheet.ErrorAt(t.Location, o.events[0].Line, "%v", err))
			continue
		}
		for _, bout := range t.pair(o.events) {
			if bout.end-bout.start < 2*timeSlack {
				points++
			} else if !r.addBout(t, o, bout) {
				return
			}
		}
	}
	if points > 0 {
		r.set.note("%s: left out %d point events, which last no time", t.Location, points)
	}
}

func (t *table) event(subject string) event {
	e := event{Row: t.row(), status: strings.ToUpper(t.required("status"))}
	e.Label = norm.NFC.String(t.required("label"))
	if e.Name = t.text("path"); e.Name == "NA" {
		t.Fail("the observation is live or from pictures, and has no video")
	}
	e.state = subject + "|" + e.Label
	for i, heading := range t.Header {
		if strings.HasPrefix(heading, "Modifier") {
			e.state += "|" + t.Cell(i)
		}
	}
	e.state = sheet.Folded(e.state)
	statuses, start, end := []string{"STATE", "POINT"}, "start", "end"
	if !t.has("start") || !t.has("end") {
		statuses, start, end = []string{"START", "STOP", "POINT"}, "time", "time"
	}
	if !slices.Contains(statuses, e.status) {
		t.Fail("%q is not %s; fix unpaired events in BORIS, and export again", t.text("status"), strings.Join(statuses, " or "))
	}
	if e.start = t.eventTime(start); e.status == "POINT" {
		e.end = e.start
	} else if e.end = t.eventTime(end); e.end < e.start {
		t.Fail("it stops before it starts")
	}
	return e
}

// eventTime reads a time. BORIS writes three decimals and no thousands, and its offset may be a Unix time.
func (t *table) eventTime(column string) float64 {
	time, plain := sheet.ParseNumber(t.text(column))
	if !plain {
		time = t.seconds(column)
	}
	cell := cmp.Or(t.text("offset"), cmp.Or(t.aboveValues("Time offset (s)")...), "0")
	offset, plain := sheet.ParseNumber(cell)
	if !plain {
		t.Fail("the time offset %q is not a number of seconds", cell)
	} else if time -= offset; !(time >= 0 && time <= maxNumber) {
		t.Fail("%s %s, less the offset of %s s, is not in the video", column, t.text(column), cell)
	}
	return math.Round(time*1e4) / 1e4 // Subtracting a Unix time leaves dust in the sixth decimal.
}

// aboveValues returns what follows a key on the lines above the header, where versions before 8 describe the observation.
func (t *table) aboveValues(key string) (values []string) {
	for _, cells := range t.above {
		if len(cells) > 1 && strings.EqualFold(cells[0], key) {
			values = append(values, cells[1])
		}
	}
	return values
}

// pair joins each START to its STOP. The events are in order.
func (t *table) pair(events []event) (bouts []event) {
	open := map[string][]event{}
	var unpaired []event
	for _, e := range events {
		switch started := open[e.state]; {
		case e.status == "START":
			open[e.state] = append(started, e)
		case e.status != "STOP":
			bouts = append(bouts, e)
		case len(started) == 0:
			unpaired = append(unpaired, e)
		default:
			// Two are open only if one stops at the very time that the next starts.
			if len(started) > 1 && started[1].start < e.start {
				unpaired, started = append(unpaired, started[0]), started[1:]
			}
			started[0].end = e.end
			bouts, open[e.state] = append(bouts, started[0]), started[1:]
		}
	}
	unpaired = append(unpaired, slices.Concat(slices.Collect(maps.Values(open))...)...)
	slices.SortFunc(unpaired, func(a, b event) int { return a.Line - b.Line })
	for _, e := range unpaired[:min(len(unpaired), maxFaults)] {
		t.faults = append(t.faults, sheet.ErrorAt(t.Location, e.Line, "this %s of %q has no partner; fix unpaired events in BORIS, and export again", e.status, e.Label))
	}
	slices.SortStableFunc(bouts, func(a, b event) int { return cmp.Compare(a.start, b.start) })
	return bouts
}

// addBout adds a row for each file that a bout lies in, and reports whether there is room for more.
func (r *reader) addBout(t *table, o *observation, bout event) bool {
	if !t.has("group") {
		bout.Group = o.group
	}
	begins := 0.0
	for i, file := range o.playlist {
		ends := begins + file.seconds
		if i == len(o.playlist)-1 {
			ends = math.Inf(1) // A bout past the end is reported when the file is read.
		}
		from, to := max(bout.start, begins), min(bout.end, ends)
		if whole := from == bout.start && to == bout.end; whole || to-from >= shortestRemnant {
			bout.Name, bout.Path, bout.Range = file.name, file.path, Range{Start: rounded(from - begins), End: rounded(to - begins)}
			if !r.add(bout.Row) {
				return false
			}
		}
		begins = ends
	}
	return true
}
