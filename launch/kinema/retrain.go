package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"example.com/kinema/model"
	"example.com/kinema/model/registry"
	"example.com/kinema/pipelines"
)

func init() { register((*app).retrain) }

// retrainExits has the exit codes of the statuses that leave a person something to look into.
var retrainExits = map[registry.Event]int{registry.Rejected: 3, pipelines.Busy: 4}

func (a *app) retrain() *cobra.Command {
	r, as := pipelines.Retraining{Settings: model.Settings{Method: model.Auto}, Policy: new(pipelines.DefaultPolicy())}, printing{}
	command := &cobra.Command{
		Use:   "retrain DATA --registry LOCATION",
		Short: "Keep a registry's model up to date with its data",
		Long: "Train a new version if DATA has changed, and make it current unless it is worse on a permanent hold-out. It is safe to\n" +
			"call from cron. The exit code is 0 for unchanged or promoted, 3 for rejected, 4 for busy and 1 for a failure.",
		Example: "  kinema retrain clips/ --registry models/\n  kinema predict models/ new.mp4",
		Args:    takes("DATA"),
		PreRunE: func(*cobra.Command, []string) error { return r.Check() },
		RunE: a.work(func(ctx context.Context, args []string) error {
			r.Data.Location = args[0]
			result, err := pipelines.Retrain(ctx, r, a.execution)
			if err != nil {
				return err
			}
			a.exit = retrainExits[result.Status]
			if as.JSON {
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
	declare(command.Flags(), &r, &as)
	return command
}
