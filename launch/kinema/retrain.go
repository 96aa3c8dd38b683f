package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/kinema/model/registry"
	"example.com/kinema/pipelines"
)

func init() { register((*app).retrain) }

// retrainExits has the exit codes of the statuses that leave a person something to look into.
var retrainExits = map[registry.Event]int{registry.Rejected: 3, pipelines.Busy: 4}

func (a *app) retrain() *cobra.Command {
	policy := pipelines.DefaultPolicy()
	r, asJSON := pipelines.Retraining{Policy: &policy}, false
	command := &cobra.Command{
		Use:   "retrain DATA --registry LOCATION",
		Short: "Keep a registry's model up to date with its data",
		Long: "Train a new version if DATA has changed, and make it current unless it is worse on a permanent hold-out. It is safe to\n" +
			"call from cron. The exit code is 0 for unchanged or promoted, 3 for rejected, 4 for busy and 1 for a failure.",
		Example: "  kinema retrain clips/ --registry models/\n  kinema predict models/ new.mp4",
		Args:    takes("DATA"),
		PreRunE: func(*cobra.Command, []string) error { return r.Check() },
		RunE: a.work(func(ctx context.Context, args []string) error {
			r.Data.Location, r.Settings.Seed = args[0], a.seed
			result, err := pipelines.Retrain(ctx, r, a.execution)
			if err != nil {
				return err
			}
			a.exit = retrainExits[result.Status]
			if asJSON {
				return pipelines.WriteJSON(a.out, result)
			}
			status := string(result.Status)
			if result.Version > 0 {
				status = fmt.Sprintf("%s version %d", status, result.Version)
			}
			_, err = fmt.Fprintf(a.out, "%s: %s\n", status, printable(result.Reason))
			return err
		}),
	}
	f := command.Flags()
	f.StringVar(&r.Registry, "registry", "", "`location` of the versions; the first run makes it")
	f.BoolVar(&asJSON, "json", false, "print the outcome as JSON")
	f.BoolVar(&r.Refit, "refit", false, "train from nothing, even if nothing has changed")
	f.Float64Var(&policy.HoldOut, "hold-out", policy.HoldOut, "`share` of new groups that are never trained on")
	f.Float64Var(&policy.Tolerance, "tolerance", policy.Tolerance, "`accuracy` that a new version may lose and still be promoted")
	f.Float64Var(&policy.MaxFall, "max-fall", policy.MaxFall, "`share` of the usable rows that may go before the run fails")
	f.DurationVar(&policy.Settle, "settle", policy.Settle, "`time` for which a file must stay as it is to count as fully copied")
	trainingFlags(f, &r.Data, &r.Settings)
	return command
}
