package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"example.com/kinema/features/encode"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/parts"
)

// Method is a way to recognise actions.
type Method string

// The methods. The first three after Auto are the part family, and the last two the kernel family.
const (
	// Auto picks the method that fits the data.
	Auto Method = "auto"
	// MMHCRF labels each frame with a root filter and hidden parts, and lets the frames vote.
	MMHCRF Method = "mmhcrf"
	// HCRF is the model of MMHCRF, trained by conditional likelihood.
	HCRF Method = "hcrf"
	// Root is MMHCRF without the parts.
	Root Method = "root"
	// PSKA is SVM with per-sample kernel adaptation, where that helps.
	PSKA Method = "pska"
	// SVM is a support vector machine on one vector for each clip, image or row.
	SVM Method = "svm"
)

// Scale is a way to bring a table's columns to one size.
type Scale string

// The scales.
const (
	Robust   Scale = "robust"
	Unscaled Scale = "none"
)

// The values that each setting can take.
var (
	Methods   = []Method{Auto, MMHCRF, HCRF, Root, PSKA, SVM}
	Encodings = []encode.Kind{encode.Fisher, encode.Words}
	Scales    = []Scale{Robust, Unscaled}
)

// Defaults and limits of the settings. The defaults come from cross-validation, which docs/results.md describes.
const (
	DefaultContext   = 2
	DefaultParts     = 10
	DefaultFrameCost = 6
	DefaultHCRFCost  = 100

	MaxContext = 10
	MaxCost    = 1e9
	MaxClasses = 1000
)

// Settings are the choices that shape a model. The zero value gives the defaults.
type Settings struct {
	// Method is empty for [Auto].
	Method Method `json:"method"`
	// Cost is C, the price of a training error, up to [MaxCost]. Zero means
	// [DefaultFrameCost] or [DefaultHCRFCost] in the part family, and cross-validation in the kernel family.
	Cost float64 `json:"cost,omitempty"`
	// Mirror is whether a picture and its mirror image are the same class.
	// Nil means that they are, unless two classes' names differ only in their direction.
	Mirror *bool `json:"mirror,omitempty"`
	// Crop is the part of each clip or image to look at, such as one arena. Prediction uses it too, unless it is given another.
	Crop Crop `json:"crop,omitzero"`
	// Seed drives every random choice.
	Seed uint64 `json:"seed"`

	PartSettings
	KernelSettings
}

// PartSettings apply to the part family.
type PartSettings struct {
	// Context is how many frames before and after a frame its root filter also sees, up to
	// [MaxContext]. Nil means [DefaultContext], and 0 is the paper's single frame.
	Context *int `json:"context,omitempty"`
	// Parts is the number of part labels, up to [parts.Limit]. Zero means [DefaultParts].
	Parts int `json:"parts,omitempty"`
}

// KernelSettings apply to the kernel family.
type KernelSettings struct {
	// Encoding turns the descriptors of a clip or an image into one vector. Empty means Fisher vectors, or words for a small set.
	Encoding encode.Kind `json:"encoding,omitempty"`
	// Scale applies to tables. Empty means [Robust].
	Scale Scale `json:"scale,omitempty"`
	// Balance gives every class the same total cost, however few its rows.
	Balance bool `json:"balance,omitempty"`

	// Cross-validation chooses those of these that are left out.
	Distance   kernel.Distance `json:"distance,omitempty"`
	Gamma      float64         `json:"gamma,omitempty"`
	Adaptation Adaptation      `json:"adaptation,omitempty"`
	// Lambda is the price of distrust under [Margin], [Suppression] and [Localised], in the units of package pska.
	Lambda float64 `json:"lambda,omitempty"`
	// Sparsity is the share of the columns that [Selection] removes. Under [Margin] and [Suppression]
	// it is the largest share of a sample's values that may be distrusted, and zero means 256 values.
	Sparsity float64 `json:"sparsity,omitempty"`
	// Bands is how many even bands [Localised] cuts the columns into. Zero means an encoding's histograms or channels, or else 8.
	Bands int `json:"bands,omitempty"`
	// Shared gives all classes one set of reliabilities under [Margin] and [Suppression]. The paper has one for each.
	Shared bool `json:"shared,omitempty"`
}

// GobEncode goes through JSON, because gob would turn a pointer to zero or false into nil.
func (s *Settings) GobEncode() ([]byte, error) { return json.Marshal(s) }

// GobDecode reads what [Settings.GobEncode] wrote.
func (s *Settings) GobDecode(data []byte) error { return json.Unmarshal(data, s) }

// NeedsParts reports whether the method, or a setting that only they have, calls for the part family.
func (s Settings) NeedsParts() bool {
	return s.Method == MMHCRF || s.Method == HCRF || s.Method == Root || s.PartSettings != PartSettings{}
}

// NeedsKernel is [Settings.NeedsParts] for the kernel family.
func (s Settings) NeedsKernel() bool {
	return s.Method == PSKA || s.Method == SVM || s.KernelSettings != KernelSettings{}
}

func oneOf[T ~string](name string, value T, allowed []T) error {
	if value != "" && !slices.Contains(allowed, value) {
		return fmt.Errorf("%s %q is not one of %v", name, value, allowed)
	}
	return nil
}

// Check returns an error that names a setting which is out of range, or settings that do not go together.
func (s Settings) Check() error {
	if err := cmp.Or(oneOf("method", s.Method, Methods), oneOf("encoding", s.Encoding, Encodings), oneOf("scale", s.Scale, Scales),
		oneOf("distance", s.Distance, kernel.Distances), oneOf("adaptation", s.Adaptation, Adaptations)); err != nil {
		return err
	}
	adapted := s.Adaptation != "" && s.Adaptation != None
	switch {
	case s.Crop != Crop{} && !cropForm.MatchString(s.Crop.String()):
		return errors.New("the crop must have an area, and lie within the picture")
	case s.Context != nil && (*s.Context < 0 || *s.Context > MaxContext):
		return fmt.Errorf("context must be from 0 to %d", MaxContext)
	case s.Parts < 0 || s.Parts > parts.Limit:
		return fmt.Errorf("parts must be from 1 to %d", parts.Limit)
	case !(s.Cost >= 0 && s.Cost <= MaxCost):
		return fmt.Errorf("cost must be above 0 and at most %g", MaxCost)
	case !(min(s.Gamma, s.Lambda) >= 0 && max(s.Gamma, s.Lambda) < math.MaxFloat32):
		return errors.New("gamma and lambda must be finite and above 0")
	case s.NeedsParts() && s.NeedsKernel():
		return errors.New("context and parts belong to the methods mmhcrf, hcrf and root; " +
			"encoding, scale, balance, distance, gamma, adaptation, lambda, sparsity, bands and shared belong to pska and svm")
	case s.Method == Root && s.Parts > 0:
		return errors.New("the method root has no parts")
	case s.Method == SVM && adapted:
		return errors.New("the method svm has no adaptation; use pska")
	case s.Distance == kernel.Linear && (adapted || s.Gamma > 0):
		return errors.New("the linear kernel has no gamma and no adaptation")
	}
	return s.checkAdaptation()
}

// ForParts fills in what the part family needs and was left out.
func (s Settings) ForParts() Settings {
	switch s.Method {
	case Root:
	case HCRF:
		s.Parts, s.Cost = cmp.Or(s.Parts, DefaultParts), cmp.Or(s.Cost, DefaultHCRFCost)
	default:
		s.Method, s.Parts = MMHCRF, cmp.Or(s.Parts, DefaultParts)
	}
	s.Context, s.Cost = cmp.Or(s.Context, new(DefaultContext)), cmp.Or(s.Cost, DefaultFrameCost)
	return s
}

// Mirrors reports whether a picture and its mirror image are the same class.
func (s Settings) Mirrors() bool { return s.Mirror == nil || *s.Mirror }

// undirected maps the words for opposite directions to one word.
var undirected = strings.NewReplacer("left", "right", "anticlockwise", "clockwise", "counterclockwise", "clockwise", "ccw", "cw")

// MirrorPair finds two classes whose names say that each is the other's mirror image.
func MirrorPair(classes []string) (a, b string, found bool) {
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
