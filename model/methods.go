package model

import (
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"slices"

	"example.com/kinema/learn/matrix"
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

// Methods lists them, and those that [RegisterClassifier] has added.
var Methods = []Method{Auto, MMHCRF, HCRF, Root, PSKA, SVM}

// A Classifier scores vectors. The kernel machine of [SVM] and [PSKA] is one.
//
// It is a pointer to a struct. A model's file holds its exported fields: each [matrix.Dense]
// and []float32 as an array, and up to some thousands of other values as JSON. They must be fit for encoding/gob too.
type Classifier interface {
	// Width returns the number of values in a row.
	Width() int
	// Check returns an error unless the fields, which may come from any file, are safe for Decide.
	Check() error
	// Decide returns a value for each row and class, which is highest for the likeliest. It is called concurrently, and with no rows.
	Decide(ctx context.Context, rows [][]float32) (matrix.Dense, error)
}

// Examples are labelled vectors.
type Examples struct {
	X [][]float32
	// Classes has each row's class, of Count. A class may have no row.
	Classes []int
	Count   int
}

// A Learner trains a kind of [Classifier]. Kinema gives it the vectors of clips, images or tables,
// cross-validates it on Beam, calibrates its scores, and saves and serves it.
type Learner[C Classifier] struct {
	// Fit must give the same classifier for the same examples and settings, and must not change the examples.
	Fit func(ctx context.Context, e Examples, s Settings) (C, error)
	// Costs are the values of [Settings.Cost] that cross-validation tries, if Fit reads it.
	Costs []float64
	// Version rises whenever Fit would give another classifier, so that none comes from the cache.
	Version int
}

type registered struct {
	Learner[Classifier]
	blank func() Classifier
}

var learners = map[Method]registered{}

// RegisterClassifier adds a method that classifies vectors. Call it from init, in every program that trains or loads such a model.
func RegisterClassifier[T any, C interface {
	*T
	Classifier
}](name Method, l Learner[C]) {
	mustBeNew(name, &Methods)
	gob.Register(C(new(T)))
	fit := func(ctx context.Context, e Examples, s Settings) (Classifier, error) { return l.Fit(ctx, e, s) }
	learners[name] = registered{Learner[Classifier]{fit, l.Costs, l.Version}, func() Classifier { return C(new(T)) }}
}

// Learner returns what [RegisterClassifier] was given for the method, if it came from there.
func (m Method) Learner() (Learner[Classifier], bool) {
	l, found := learners[m]
	return l.Learner, found
}

// Added is a trained classifier of a method from [RegisterClassifier].
type Added struct {
	Method     Method     `json:"method"`
	Classifier Classifier `json:"classifier"`
}

// UnmarshalJSON gives the classifier its method's type.
func (a *Added) UnmarshalJSON(data []byte) error {
	var stored struct {
		Method     Method
		Classifier json.RawMessage
	}
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	l, found := learners[stored.Method]
	if !found {
		return unregistered(fmt.Sprintf("the method %q", stored.Method))
	}
	*a = Added{stored.Method, l.blank()}
	return json.Unmarshal(stored.Classifier, a.Classifier)
}

// unregistered names what a model needs and this program lacks.
type unregistered string

func (u unregistered) Error() string {
	return "it needs " + string(u) + ", which this program has not registered"
}

// mustBeNew adds a name to a list.
func mustBeNew[T ~string](name T, list *[]T) {
	if name == "" || slices.Contains(*list, name) {
		panic(fmt.Sprintf("model: the name %q is empty or taken", name))
	}
	*list = append(*list, name)
}
