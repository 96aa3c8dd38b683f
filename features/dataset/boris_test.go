package dataset

import (
	"strings"
	"testing"
)

// The four layouts: tabular and aggregated events, from BORIS 7 and from BORIS 8.
const (
	oldEvents = `Observation id,one,,,,,,,
,,,,,,,,
Media file(s),,,,,,,,
Player #1,a.mp4,,,,,,,
Player #2,side.mp4,,,,,,,
Time offset (s),0.0,,,,,,,
variable,value,,,,,,,
Time,Media file path,Total length,FPS,Subject,Behavior,Behavioral category,Comment,Status
1.500,a.mp4,60.000,25.0,Ann,groom,care,,START
2.000,a.mp4,60.000,25.0,Ann,sniff,,,POINT
4.000,a.mp4,60.000,25.0,Ann,groom,care,,STOP
10.000,a.mp4,60.000,25.0,Bo,rear,move,,START
12.250,a.mp4,60.000,25.0,Bo,rear,move,,STOP
`
	oldBouts = `Observation id,Observation date,Media file,Total length,FPS,Subject,Behavior,Modifiers,Behavior type,Start (s),Stop (s),Duration (s)
one,2020-01-02 03:04:05,a.mp4,60.000,25.0,Ann,groom,,STATE,1.500,4.000,2.500
one,2020-01-02 03:04:05,a.mp4,60.000,25.0,Ann,sniff,,POINT,2.000,2.000,NA
one,2020-01-02 03:04:05,a.mp4,60.000,25.0,Bo,rear,,STATE,10.000,12.250,2.250
`
	newEvents = `Observation id,Source,Time offset (s),Media duration (s),FPS,group,Subject,Behavior,Modifier #1,Behavior type,Time,Media file name,Image index
one,player #1:a.mp4|player #2:side.mp4,0,60.000|59.000,25.000|25.000,sham,Ann,groom,face,START,1.500,a.mp4,37
one,player #1:a.mp4|player #2:side.mp4,0,60.000|59.000,25.000|25.000,sham,Ann,groom,face,STOP,4.000,a.mp4,100
one,player #1:a.mp4|player #2:side.mp4,0,60.000|59.000,25.000|25.000,sham,Bo,rear,,START,10.000,a.mp4,250
one,player #1:a.mp4|player #2:side.mp4,0,60.000|59.000,25.000|25.000,sham,Bo,rear,,STOP,12.250,a.mp4,306
`
	newBouts = `Observation id,Source,Time offset (s),Media duration (s),Subject,Behavior,Behavior type,Start (s),Stop (s),Media file name
one,player #1:a.mp4,0,60.000,Bo,rear,STATE,10.000,12.250,a.mp4
one,player #1:a.mp4,0,60.000,Ann,groom,STATE,1.500,4.000,a.mp4
`
	twoBouts = "a.mp4 groom 1.5 s to 4 s; a.mp4 rear 10 s to 12.25 s"
)

func swapped(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

var borisReadings = map[string]reading{
	"old events":     {oldEvents, Options{}, twoBouts},
	"old bouts":      {oldBouts, Options{}, twoBouts},
	"new events":     {newEvents, Options{}, twoBouts},
	"new bouts":      {newBouts, Options{}, twoBouts},
	"tabs":           {swapped(oldEvents, ",", "\t"), Options{}, twoBouts},
	"decimal commas": {swapped(oldEvents, ",", ";", ".mp4", ".mp4", ".", ","), Options{}, twoBouts},
	"from Windows":   {swapped(newEvents, "a.mp4", "Q:/Users/Ann/a.mp4"), Options{VideoRoot: "."}, twoBouts},
	"one subject":    {oldEvents, Options{Subject: "bo"}, "a.mp4 rear 10 s to 12.25 s"},
	"no such one":    {oldEvents, Options{Subject: "Cy"}, "!the subjects are Ann, Bo"},
	"by category":    {swapped(oldEvents, "sniff,", "sniff,x"), Options{Columns: "label=Behavioral category"}, swapped(twoBouts, "groom", "care", "rear", "move")},
	"old offset":     {swapped(oldEvents, "(s),0.0", "(s),1.0"), Options{}, "a.mp4 groom 0.5 s to 3 s; a.mp4 rear 9 s to 11.25 s"},
	"a Unix offset":  {swapped(newBouts, ",0,", ",1700000000.1,", "10.000,12.250", "1700000010.1,1700000012.35", "1.500,4.000", "1700000001.6,1700000004.1"), Options{}, twoBouts},
	"a late offset":  {swapped(newBouts, ",0,", ",2,"), Options{}, "!line 3: start 1.500, less the offset of 2 s, is not in the video"},
	"a playlist": {swapped(newBouts, "#1:a.mp4,0,60.000", "#1:a.mp4;b.mp4;day/c.mp4,0,3.000;8.000;60.000"), Options{},
		"a.mp4 groom 1.5 s to 3 s; b.mp4 groom start to 1 s; b.mp4 rear 7 s to 8 s; day/c.mp4 rear start to 1.25 s"},
	"two subjects at once": {swapped(newBouts, "10.000", "3.000"), Options{}, "a.mp4 groom 1.5 s to 3 s; a.mp4 rear 4 s to 12.25 s"},
	"no stop":              {swapped(newEvents, "face,STOP", "paw,STOP"), Options{}, `!line 2: this START of "groom" has no partner`},
	"unpaired":             {swapped(oldBouts, "STATE,10.000", "UNPAIRED,10.000"), Options{}, `!line 4: "UNPAIRED" is not STATE or POINT`},
	"live":                 {swapped(newBouts, "a.mp4", "NA"), Options{}, "!the observation is live"},
	"a lost length":        {swapped(oldEvents, "#2,side", "#1,side"), Options{}, "!whose lengths are needed"},
	"one's own events": {"File,What,At,Edge\na.mp4,x,0:01,start\nb.mp4,x,2,start\na.mp4,x,3,stop\nb.mp4,x,4,stop",
		Options{Columns: "path=File,label=What,time=At,status=Edge"}, "a.mp4 x 1 s to 3 s; b.mp4 x 2 s to 4 s"},
}

func TestBORIS(t *testing.T) { checkReadings(t, borisReadings) }

func TestOldPlaylistsAreMeasured(t *testing.T) {
	dir := t.TempDir()
	film(t, dir, "a.mp4", 8)
	film(t, dir, "b.mp4", 5)
	const want = "a.mp4 groom 1.5 s to 4 s; b.mp4 rear 2 s to 4.25 s"
	bouts := swapped(oldBouts, "a.mp4,60.000,25.0,Bo", "b.mp4,13.000,25.0,Bo", "60.000", "13.000")
	for _, text := range []string{swapped(oldEvents, "#2,side", "#1,b"), bouts} {
		set := load(t, write(t, dir, "events.csv", text))
		equal(t, strings.Join(described(dir, set.Rows), "; "), want)
		equal(t, set.Rows[0].Group, set.Rows[1].Group)
		equal(t, set.Notes[0], set.Source+": left out 1 point events, which last no time")
	}
	_, err := Load(write(t, dir, "events.csv", bouts), Options{Subject: "Bo"})
	refused(t, err, "the observation lasts 13.0 s, but the files that its events name last 5.0 s")
}
