package model

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"example.com/kinema/learn/pska"
)

// Adaptation is a way to estimate which values of each sample are reliable.
type Adaptation string

// The adaptations. The last three are the paper's baselines.
const (
	// None trusts every value.
	None Adaptation = "none"
	// Margin is the paper's: reliabilities are learned with the SVM.
	Margin Adaptation = "margin"
	// Neighbours distrusts values that are far from those of a sample's nearest neighbours.
	Neighbours Adaptation = "neighbours"
	// Selection removes the same columns from every sample.
	Selection Adaptation = "selection"
	// Suppression shrinks the values that Margin distrusts, and not their distances.
	Suppression Adaptation = "suppression"
	// Localised sums a kernel for each band of columns, with weights that depend on the sample.
	Localised Adaptation = "localised"
)

// Adaptations lists them all.
var Adaptations = func() []Adaptation {
	all := []Adaptation{None, Margin, Neighbours}
	for _, name := range slices.Sorted(maps.Keys(pska.Methods())) {
		if Adaptation(name) != Margin {
			all = append(all, Adaptation(name))
		}
	}
	return all
}()

// Learned returns the adaptation's method, if it is one that learns from the labels.
func (a Adaptation) Learned() (pska.Method, bool) {
	m, found := pska.Methods()[string(a)]
	return m, found
}

// checkAdaptation checks the settings that only some adaptations have.
func (s KernelSettings) checkAdaptation() error {
	switch {
	case !(s.Sparsity >= 0 && s.Sparsity < 1):
		return errors.New("sparsity must be a share above 0 and under 1, such as 0.1")
	case s.Bands < 0 || s.Bands > pska.MaxBands:
		return fmt.Errorf("bands must be from 1 to %d", pska.MaxBands)
	}
	for _, setting := range []struct {
		name  string
		given bool
		in    func(pska.Method) bool
	}{
		{"lambda", s.Lambda > 0, func(m pska.Method) bool { return m.Lambdas != nil }},
		{"sparsity", s.Sparsity > 0, func(m pska.Method) bool { return m.Sparsities != nil }},
		{"shared", s.Shared, func(m pska.Method) bool { return m.Shares }},
		{"bands", s.Bands > 0, func(m pska.Method) bool { return m.Banded }},
	} {
		takers := slices.DeleteFunc(slices.Clone(Adaptations), func(a Adaptation) bool {
			m, _ := a.Learned()
			return !setting.in(m)
		})
		if setting.given && !slices.Contains(takers, s.Adaptation) {
			return fmt.Errorf("%s needs one of the adaptations %v", setting.name, takers)
		}
	}
	return nil
}
