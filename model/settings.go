package model

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"example.com/kinema/learn/parts"
)

// Method is a way to recognise actions.
type Method string

// The methods.
const (
	// Auto picks the method that fits the data.
	Auto Method = "auto"
	// MMHCRF labels each frame with a root filter and hidden parts, and lets the frames vote.
	MMHCRF Method = "mmhcrf"
	// Root is MMHCRF without the parts.
	Root Method = "root"
)

// Methods lists the methods.
var Methods = []Method{Auto, MMHCRF, Root}

// Defaults and limits of the settings. The defaults come from cross-validation, which docs/results.md describes.
const (
	DefaultContext = 2
	DefaultParts   = 10
	DefaultCost    = 6

	MaxContext = 10
	MaxCost    = 1e6
	MaxClasses = 1000
)

// Settings are the choices that shape a model. The zero value gives the defaults.
type Settings struct {
	// Method is empty for [Auto].
	Method Method `json:"method"`
	// Context is how many frames before and after a frame its root filter also sees, up to
	// [MaxContext]. Nil means [DefaultContext], and 0 is the paper's single frame.
	Context *int `json:"context,omitempty"`
	// Parts is the number of part labels, up to [parts.Limit]. Zero means [DefaultParts].
	Parts int `json:"parts,omitempty"`
	// Cost is C, the price of a training error, up to [MaxCost]. Zero means [DefaultCost].
	Cost float64 `json:"cost,omitempty"`
	// Mirror is whether an action and its mirror image are the same class.
	// Nil means that they are, unless two classes' names differ only in their direction.
	Mirror *bool `json:"mirror,omitempty"`
	// Seed drives every random choice.
	Seed uint64 `json:"seed"`
}

// GobEncode goes through JSON, because gob would turn a pointer to zero or false into nil.
func (s *Settings) GobEncode() ([]byte, error) { return json.Marshal(s) }

// GobDecode reads what [Settings.GobEncode] wrote.
func (s *Settings) GobDecode(data []byte) error { return json.Unmarshal(data, s) }

// Check returns an error that names a setting which is out of range.
func (s Settings) Check() error {
	switch {
	case s.Method != "" && !slices.Contains(Methods, s.Method):
		return fmt.Errorf("method %q is not one of %v", s.Method, Methods)
	case s.Context != nil && (*s.Context < 0 || *s.Context > MaxContext):
		return fmt.Errorf("context must be from 0 to %d", MaxContext)
	case s.Parts < 0 || s.Parts > parts.Limit:
		return fmt.Errorf("parts must be from 1 to %d", parts.Limit)
	case !(s.Cost >= 0 && s.Cost <= MaxCost):
		return fmt.Errorf("cost must be above 0 and at most %g", MaxCost)
	}
	return nil
}

// Complete fills in every setting that was left out, for these classes. The notes explain choices that users may not expect.
func (s Settings) Complete(classes []string) (complete Settings, notes []string) {
	if s.Method == "" || s.Method == Auto {
		s.Method = MMHCRF
	}
	if s.Context == nil {
		s.Context = new(DefaultContext)
	}
	if s.Method == Root {
		s.Parts = 0
	} else if s.Parts == 0 {
		s.Parts = DefaultParts
	}
	if s.Cost == 0 {
		s.Cost = DefaultCost
	}
	if s.Mirror == nil {
		a, b, found := mirrorPair(classes)
		if s.Mirror = new(!found); found {
			notes = append(notes, fmt.Sprintf("mirroring is off, because it would merge %q and %q", a, b))
		}
	}
	return s, notes
}

// undirected maps the words for opposite directions to one word.
var undirected = strings.NewReplacer("left", "right", "anticlockwise", "clockwise", "counterclockwise", "clockwise", "ccw", "cw")

// mirrorPair finds two classes whose names say that each is the other's mirror image.
func mirrorPair(classes []string) (a, b string, found bool) {
	seen := map[string]string{}
	for _, class := range classes {
		words := strings.FieldsFunc(strings.ToLower(class), func(r rune) bool { return strings.ContainsRune(" _-()", r) })
		for i, word := range words {
			if word == "l" || word == "r" {
				words[i] = "right"
			}
		}
		key := undirected.Replace(strings.Join(words, ""))
		if other, ok := seen[key]; ok {
			return other, class, true
		}
		seen[key] = class
	}
	return "", "", false
}
