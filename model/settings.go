package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"example.com/kinema/features/encode"
	"example.com/kinema/internal/setting"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/parts"
)

// Scale is a way to bring a table's columns to one size.
type Scale string

// The scales.
const (
	Robust   Scale = "robust"
	Unscaled Scale = "none"
)

// The values that these settings can take.
var (
	Encodings = []encode.Kind{encode.Fisher, encode.Words}
	Scales    = []Scale{Robust, Unscaled}
)

func init() {
	setting.Choices(&Methods)
	setting.Choices(&Features)
	setting.Choices(&Encodings)
	setting.Choices(&Scales)
	setting.Choices(&kernel.Distances)
	setting.Choices(&Adaptations)
	setting.Defaults(Settings{Method: Auto, Mirror: new(true)})
	setting.Defaults(Settings{}.ForParts().PartSettings)
	setting.Defaults(KernelSettings{Scale: Robust})
}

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

// Settings are the choices that shape a model. Each is also a flag of the command, and a key of the model's file. One that is
// left at zero gets its default or, in the kernel family, is chosen by cross-validation.
type Settings struct {
	Method Method `json:"method" help:"how to recognise"`
	// Cost is up to [MaxCost]. The part family's defaults are [DefaultFrameCost] and [DefaultHCRFCost].
	Cost float64 `json:"cost,omitempty" flag:",positive" arg:"C" help:"the price of a training error (default: the method's own, or cross-validated)"`
	// Mirror, if it is nil, is on unless two classes' names differ only in their direction.
	Mirror *bool `json:"mirror,omitempty" help:"treat an action and its mirror image alike; --mirror=false tells left from right"`
	// Crop is used in prediction too, unless that is given another.
	Crop Crop   `json:"crop,omitzero" arg:"WxH+X+Y" help:"look only at this part of the picture, such as one arena"`
	Seed uint64 `json:"seed" arg:"N" help:"N, the seed of every random choice"`

	PartSettings
	KernelSettings
}

// PartSettings apply to the part family.
type PartSettings struct {
	// Context is up to [MaxContext], and Parts up to [parts.Limit].
	Context *int `json:"context,omitempty" arg:"N" help:"mmhcrf, hcrf, root: a frame is seen with N others on each side; 0 is the paper's"`
	Parts   int  `json:"parts,omitempty" flag:",positive" arg:"N" help:"mmhcrf, hcrf: the number of hidden part labels"`
}

// KernelSettings apply to the kernel family.
type KernelSettings struct {
	Features Feature     `json:"features,omitempty" help:"pska, svm: the descriptors, by default the first that suits the data"`
	Encoding encode.Kind `json:"encoding,omitempty" help:"pska, svm: how descriptors become a vector, by default fisher, or words for few rows"`
	Scale    Scale       `json:"scale,omitempty" help:"pska, svm: how a table's columns are scaled"`
	Balance  bool        `json:"balance,omitempty" help:"pska, svm: give every class the same total cost, however few its rows"`

	Distance   kernel.Distance `json:"distance,omitempty" help:"pska, svm: the kernel's distance, by default cross-validated"`
	Gamma      float64         `json:"gamma,omitempty" flag:",positive" arg:"G" help:"pska, svm: the kernel's γ (default: cross-validated)"`
	Adaptation Adaptation      `json:"adaptation,omitempty" help:"pska: how reliabilities are found, by default cross-validated among the first three"`
	// Lambda is in the units of package pska.
	Lambda   float64 `json:"lambda,omitempty" flag:",positive" arg:"L" help:"margin, suppression, localised: λ, the relative price of distrust (default: cross-validated)"`
	Sparsity float64 `json:"sparsity,omitempty" flag:",positive" arg:"share" help:"selection: the share of columns to remove (default: cross-validated); margin, suppression: the most of a row to distrust (default 256 values)"`
	Bands    int     `json:"bands,omitempty" flag:",positive" arg:"N" help:"localised: cut the columns into N even bands, each with a kernel (default: the encoding's parts, or 8)"`
	Shared   bool    `json:"shared,omitempty" help:"margin, suppression: one set of reliabilities for all classes, where the paper has one for each"`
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
	_, added := s.Method.Learner()
	return s.Method == PSKA || s.Method == SVM || added || s.KernelSettings != KernelSettings{}
}

// Check returns an error that names a setting which is out of range, or settings that do not go together.
func (s Settings) Check() error {
	if err := setting.Check(s); err != nil {
		return err
	}
	learner, added := s.Method.Learner()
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
		return fmt.Errorf("%s belong to the methods mmhcrf, hcrf and root; %s belong to pska and svm", setting.Names(s.PartSettings), setting.Names(s.KernelSettings))
	case s.Method == Root && s.Parts > 0:
		return errors.New("the method root has no parts")
	case adapted && s.Method != PSKA && cmp.Or(s.Method, Auto) != Auto:
		return fmt.Errorf("the method %s has no adaptation; use pska", s.Method)
	case added && s.Distance != "":
		return fmt.Errorf("the method %s has no distance", s.Method)
	case added && s.Cost > 0 && learner.Costs == nil:
		return fmt.Errorf("the method %s has no cost", s.Method)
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
