package setting

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

type colour string

var colours = []colour{"red", "green"}

type Inner struct {
	MaxFall float64       `help:"a share"`
	Wait    time.Duration `help:"a pause"`
}

type outer struct {
	Inner
	Colour colour  `help:"the paint"`
	Count  int     `flag:"n,positive" arg:"N" help:"how many"`
	Depth  *int    `help:"how deep"`
	Mirror *bool   `help:"whether to"`
	Seed   uint64  `help:"the seed"`
	Name   string  `help:"any text"`
	Hidden Inner   `flag:"-"`
	Plain  float64 // no setting
}

func init() {
	Choices(&colours)
	Defaults(Inner{MaxFall: 0.25})
}

// parse reads what [Words] writes.
func parse(words []string) (o outer, err error) {
	list := Of(&o)
	for ; len(words) > 0 && err == nil; words = words[1:] {
		name, text, joined := strings.Cut(words[0][2:], "=")
		s := list[slices.IndexFunc(list, func(s Setting) bool { return s.Name == name })]
		if !s.Switch() {
			words = words[1:]
			text = words[0]
		} else if !joined {
			text = "true"
		}
		err = s.Set(text)
	}
	return o, err
}

func TestHelp(t *testing.T) {
	if got, want := Names(outer{}), "max-fall, wait, colour, n, depth, mirror, seed and name"; got != want {
		t.Errorf("the names are %s", got)
	}
	list := Of(outer{})
	if list[0].Help != "a share (default 0.25)" || list[1].Help != "a pause" || list[2].Help != "the paint; one of [red green]" || list[3].Type() != "N" {
		t.Errorf("%+v", list[:4])
	}
}

func TestWordsAreReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		given := outer{
			Inner: Inner{random.NormFloat64() * float64(random.IntN(2)), time.Duration(random.Int64())}, Count: random.IntN(3) * 1e6,
			Depth: []*int{nil, new(0), new(-4)}[random.IntN(3)], Mirror: []*bool{nil, new(false), new(true)}[random.IntN(3)],
			Colour: colours[random.IntN(2)], Seed: random.Uint64(), Name: []string{"", "--n", "a=b c"}[random.IntN(3)],
		}
		if back, err := parse(Words(given, outer{})); err != nil || !reflect.DeepEqual(back, given) {
			t.Fatalf("%+v came back as %+v, %v", given, back, err)
		}
	}
}

func TestWrongValues(t *testing.T) {
	for call, want := range map[string]string{
		"--n 0": "above 0", "--n NaN": "above 0", "--n 1.5": "whole number", "--n 1e30": "whole number", "--depth x": "a number",
		"--max-fall 1,5": "a number", "--mirror=perhaps": "true or false", "--seed -1": "from 0", "--wait 3": "unit",
	} {
		if _, err := parse(strings.Fields(call)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", call, err)
		}
	}
	if err := Check(outer{Colour: "blue"}); err == nil || err.Error() != `colour "blue" is not one of [red green]` || Check(outer{}) != nil {
		t.Error(err)
	}
}
