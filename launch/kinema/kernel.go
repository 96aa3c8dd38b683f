package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"example.com/kinema/pipelines"
)

func init() { register((*app).kernel) }

func (a *app) kernel() *cobra.Command {
	var r pipelines.KernelRequest
	command := &cobra.Command{
		Use:   "kernel X.npy --distance l1|chi2|l2|linear --out K.npy",
		Short: "Compute the kernel among a matrix's rows",
		Long: "Write K[i,j] = exp(−γ Σ z[i,l]·z[j,l]·d(x[i,l], x[j,l])) as float32, where d is |a−b| for l1,\n" +
			"(a−b)²/(a+b) for chi2 and (a−b)² for l2. With linear, K is the sum itself and d is a·b.",
		Example: "  kinema kernel histograms.npy --distance chi2 --out kernel.npy",
		Args:    takes("X.npy"),
		PreRunE: func(*cobra.Command, []string) error { return cmp.Or(r.Check(), checkArrayName(r.Out)) },
		RunE: a.work(func(ctx context.Context, args []string) error {
			r.X = args[0]
			return pipelines.Kernel(ctx, r, a.execution)
		}),
	}
	declare(command.Flags(), &r)
	return command
}
