package pipelines

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"example.com/kinema/features/table"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/npy"
	"example.com/kinema/internal/simd"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/transforms/kernels"
)

// KernelRequest asks for the kernel among the rows of a matrix: Eq. 3 of Antic and Ommer, or the dot products.
type KernelRequest struct {
	// X is a .npy file.
	X           string
	Distance    kernel.Distance `help:"the distance"`
	Gamma       float64         `flag:",positive" arg:"G" help:"the kernel's γ (default: one over the mean distance between different rows)"`
	Reliability string          `arg:"file" help:".npy file of z, shaped as X, from 0 to 1 (default: all 1)"`
	Out         string          `arg:"file" help:".npy file to write"`
}

// Check returns an error if the distance or γ is wrong.
func (r KernelRequest) Check() error {
	switch {
	case r.Distance == "":
		return fmt.Errorf("a distance is needed, one of %v", kernel.Distances)
	case !slices.Contains(kernel.Distances, r.Distance):
		return fmt.Errorf("distance %q is not one of %v", r.Distance, kernel.Distances)
	case !(r.Gamma >= 0 && r.Gamma < math.MaxFloat32):
		return errors.New("gamma must be finite and above 0")
	case r.Distance == kernel.Linear && r.Gamma > 0:
		return errors.New("the linear kernel has no gamma")
	}
	return nil
}

// Kernel computes a kernel in blocks and writes it whole.
func Kernel(ctx context.Context, r KernelRequest, e Execution) error {
	if err := r.Check(); err != nil {
		return err
	}
	if err := files.Check(r.Out); err != nil {
		return err
	}
	for _, input := range []string{r.X, r.Reliability} {
		if files.Same(input, r.Out) {
			return fmt.Errorf("%s is an input, and would be overwritten", r.Out)
		}
	}
	x, z, err := r.load()
	if err != nil {
		return err
	}
	return e.drive(ctx, func(d *driver) error {
		m := kernels.Matrix{Distance: r.Distance}
		if m.X, err = kernels.PutMatrix(ctx, d.stage.Cache, x); err != nil {
			return err
		}
		if m.Z, err = kernels.PutMatrix(ctx, d.stage.Cache, z); err != nil {
			return err
		}
		if err := d.computeBlocks(ctx, m); err != nil {
			return err
		}
		k, err := m.Whole(ctx, d.stage.Cache)
		if err != nil {
			return err
		}
		if !matrix.Finite(k.Data) {
			return fmt.Errorf("%s: its values are so large that their sums overflow float32", r.X)
		}
		if r.Distance != kernel.Linear {
			if r.Gamma == 0 {
				r.Gamma = 1 / meanDistance(k)
				d.Monitor.Note(fmt.Sprintf("γ = %.9g, one over the mean distance", r.Gamma))
			}
			kernel.Exp(k.Data, k.Data, r.Gamma)
		}
		return files.Write(ctx, r.Out, func(w io.Writer) error { return npy.Write(w, k.Data, k.Rows, k.Cols) })
	})
}

func (r KernelRequest) load() (x, z matrix.Dense, err error) {
	if x, err = table.LoadMatrix(r.X); err != nil {
		return x, z, err
	}
	if x.Rows > kernels.MaxStored {
		return x, z, fmt.Errorf("%s: it has %d rows, and the limit is %d", r.X, x.Rows, kernels.MaxStored)
	}
	if r.Distance == kernel.Chi2 {
		err = within(r.X, x, math.MaxFloat32, "the chi2 distance allows no negative value")
	}
	if err != nil || r.Reliability == "" {
		return x, z, err
	}
	if z, err = table.LoadMatrix(r.Reliability); err != nil {
		return x, z, err
	}
	if z.Rows != x.Rows || z.Cols != x.Cols {
		return x, z, fmt.Errorf("%s is %d × %d, but %s is %d × %d", r.Reliability, z.Rows, z.Cols, r.X, x.Rows, x.Cols)
	}
	return x, z, within(r.Reliability, z, 1, "a reliability is from 0 to 1")
}

// within returns an error that names the first value outside 0 to most.
func within(file string, m matrix.Dense, most float32, rule string) error {
	if at := slices.IndexFunc(m.Data, func(v float32) bool { return v < 0 || v > most }); at >= 0 {
		return fmt.Errorf("%s: row %d, column %d is %v, and %s", file, at/m.Cols+1, at%m.Cols+1, m.Data[at], rule)
	}
	return nil
}

// meanDistance returns the mean off the diagonal, which holds zeros, or 1 if all rows are the same.
func meanDistance(sums matrix.Dense) float64 {
	total, columns := 0.0, make([]float64, sums.Cols)
	simd.AddRows(columns, sums.RowViews(), slices.Repeat([]float64{1}, sums.Rows))
	for _, sum := range columns {
		total += sum
	}
	if total == 0 {
		return 1
	}
	return total / float64(sums.Rows*(sums.Rows-1))
}
