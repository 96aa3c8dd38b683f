// Package pska classifies with per-sample kernel adaptation (Antic and Ommer, ICCV 2015).
//
// Every entry of every sample has a reliability z between 0 and 1, and two samples are compared by
//
//	k(a, b) = exp(−γ Σₗ z_al·z_bl·d(a_l, b_l))    (Eq. 3)
//
// so that a corrupted entry is left out of the comparison. There are three ways to a [Classifier]:
// [Plain] keeps z = 1, which is the ordinary SVM; [FitNeighbours] estimates z without labels,
// for queries too; and [Train] learns z together with the SVM, as the paper does.
//
// [Learn] runs that or one of the paper's baselines by name: feature selection, per-sample
// suppression, or localised multiple-kernel learning.
//
// To spread the work, start one of the [Methods] and then alternate [Learner.Propose], which is
// independent for each piece, with [Learner.Step]. Both routes give the same state, bit for bit.
package pska

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/svm"
)

// Version changes whenever the same problem would give another state or classifier.
const Version = 3

// Classifier is a trained kernel classifier. A matrix that its kind of adaptation does not use is empty.
type Classifier struct {
	Distance kernel.Distance `json:"distance"`
	Gamma    float64         `json:"gamma"`
	// Rows are the training rows that prediction needs. The linear kernel has one weight vector for each machine instead.
	Rows matrix.Dense `json:"rows,omitzero"`
	// Machines have one coefficient for each of Rows.
	Machines svm.Machines `json:"machines"`

	// Unreliable lists the entries of Rows whose learned z is below 1. Each line is
	// (machine, row, column, z), in that order. If Shared, machine 0 stands for all of them.
	Unreliable matrix.Dense `json:"unreliable,omitzero"`
	Shared     bool         `json:"shared"`
	// Suppressed says that those z multiply the entries themselves, and not their distances.
	Suppressed bool `json:"suppressed,omitempty"`

	// Z is the reliability of each entry of Rows, as estimated by [FitNeighbours].
	Z matrix.Dense `json:"z,omitzero"`
	// Limits has three rows, with which a query's z is estimated: each column's median, how far
	// from that an entry may be, and how far it may be from its neighbours.
	Limits matrix.Dense `json:"limits,omitzero"`
	// References is how many of Rows, from the first, may be a query's neighbours.
	References int `json:"references"`

	// Selected has 1 for each column that feature selection kept, and 0 for the others. Rows has only the former.
	Selected []float32 `json:"selected,omitzero"`
	// Gate replaces Eq. 3 by a sum of kernels.
	Gate *Gate `json:"gate,omitempty"`
}

// Plain returns the classifier of machines m, which were trained on the rows x with z = 1.
func Plain(d kernel.Distance, gamma float64, x [][]float32, m *svm.Machines) *Classifier {
	if d == kernel.Linear {
		return collapse(x, m)
	}
	return restrict(d, gamma, x, m, needed(m))
}

// needed returns the support vectors. There is always one, so that a classifier knows its width.
func needed(m *svm.Machines) []int {
	if support := m.Support(); len(support) > 0 {
		return support
	}
	return []int{0}
}

// restrict returns the classifier that keeps only the given rows of x.
func restrict(d kernel.Distance, gamma float64, x [][]float32, m *svm.Machines, rows []int) *Classifier {
	c := &Classifier{Distance: d, Gamma: gamma, Rows: copyRows(x, rows), Machines: *m}
	c.Machines.Coefficients = matrix.New(m.Coefficients.Rows, len(rows))
	for machine := range m.Coefficients.Rows {
		gather(c.Machines.Coefficients.Row(machine), m.Coefficients.Row(machine), rows)
	}
	return c
}

// collapse sums each linear machine's support vectors into one weight vector.
func collapse(x [][]float32, m *svm.Machines) *Classifier {
	count := m.Coefficients.Rows
	c := &Classifier{Distance: kernel.Linear, Rows: matrix.New(count, len(x[0])), Machines: *m}
	c.Machines.Coefficients = matrix.New(count, count)
	for machine := range count {
		c.Machines.Coefficients.Row(machine)[machine] = 1
		for i, coefficient := range m.Coefficients.Row(machine) {
			if coefficient != 0 {
				simd.Axpy(c.Rows.Row(machine), coefficient, x[i])
			}
		}
	}
	return c
}

// Width returns the number of values in a query.
func (c *Classifier) Width() int { return cmp.Or(len(c.Selected), c.Rows.Cols) }

// machineCount is the number of one-vs-all machines: two classes need only one.
func machineCount(classes int) int {
	if classes == 2 {
		return 1
	}
	return classes
}

// Check reports what is wrong with a classifier that was read from a file. If it passes, [Classifier.Decide] is safe to call.
func (c *Classifier) Check() error {
	m := &c.Machines
	for _, a := range []matrix.Dense{c.Rows, m.Coefficients, c.Unreliable, c.Z, c.Limits} {
		if !wellFormed(a) {
			return errors.New("an array has the wrong size or holds a value that is not finite")
		}
	}
	all := c.adaptations()
	switch {
	case !slices.Contains(kernel.Distances, c.Distance):
		return fmt.Errorf("unknown distance %q", c.Distance)
	case c.Distance != kernel.Linear && !positive(c.Gamma):
		return fmt.Errorf("gamma is %g, but must be positive", c.Gamma)
	case len(c.Rows.Data) == 0:
		return errors.New("there are no support vectors")
	case m.Classes < 2 || m.Coefficients.Rows != machineCount(m.Classes) || m.Coefficients.Cols != c.Rows.Rows:
		return errors.New("the coefficients do not match the classes and support vectors")
	case len(m.Bias) != m.Coefficients.Rows || !matrix.Finite(m.Bias):
		return errors.New("each machine needs one finite bias")
	case c.Distance == kernel.Linear && len(all) > 0:
		return errLinear
	case len(all) > 1:
		return errors.New("there are two kinds of adaptation")
	case len(all) == 1:
		return all[0].check()
	}
	return nil
}

var errLinear = errors.New("adaptation needs a distance, which the linear kernel does not have")

func positive(v float64) bool { return v > 0 && !math.IsInf(v, 0) }

func wellFormed(a matrix.Dense) bool {
	if len(a.Data) == 0 {
		return a.Rows == 0 && a.Cols >= 0
	}
	return a.Cols > 0 && len(a.Data)%a.Cols == 0 && len(a.Data)/a.Cols == a.Rows && matrix.Finite(a.Data)
}
