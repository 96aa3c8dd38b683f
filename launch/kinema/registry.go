package main

import (
	"context"
	"errors"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"example.com/kinema/model"
	"example.com/kinema/model/registry"
	"example.com/kinema/pipelines"
)

func init() { register((*app).registry) }

func (a *app) registry() *cobra.Command {
	command := &cobra.Command{
		Use:   "registry",
		Short: "List, roll back and prune the versions that retrain made",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return errors.New("say list, rollback or prune") },
	}
	command.AddCommand(a.listVersions(), a.rollBack(), a.prune())
	return command
}

func (a *app) listVersions() *cobra.Command {
	var as printing
	command := &cobra.Command{
		Use:     "list LOCATION",
		Short:   "List the versions, and why each was promoted or rejected",
		Example: "  kinema registry list models/",
		Args:    takes("LOCATION"),
		RunE: a.work(func(ctx context.Context, args []string) error {
			r, err := registry.Open(ctx, args[0])
			if err != nil {
				return err
			}
			versions, err := r.Versions(ctx)
			if err != nil {
				return err
			}
			if as.JSON {
				return pipelines.WriteJSON(a.out, versions)
			}
			table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
			fmt.Fprintln(table, "version\ttrained (UTC)\trows\taccuracy\tfolder\toutcome")
			for _, v := range versions {
				name, accuracy := fmt.Sprint(v.Number), "-"
				if v.Current {
					name += " current"
				}
				if v.Accuracy != nil {
					accuracy = fmt.Sprintf("%.4f", *v.Accuracy)
				}
				fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\t%s: %s\n", name, v.Time.Format(time.DateTime), v.Rows, accuracy, v.Folder, v.Event, printable(v.Reason))
			}
			return table.Flush()
		}),
	}
	declare(command.Flags(), &as)
	return command
}

// changeRegistry calls change on a registry that exists, unless a run is at work on it.
func (a *app) changeRegistry(change func(context.Context, *registry.Registry) error) func(*cobra.Command, []string) error {
	return a.work(func(ctx context.Context, args []string) error {
		if r, err := registry.Open(ctx, args[0]); err != nil {
			return err
		} else if _, err := r.Versions(ctx); err != nil {
			return err
		}
		r, release, err := registry.Lease(ctx, args[0])
		if err != nil {
			return err
		}
		defer release()
		return change(ctx, r)
	})
}

func (a *app) rollBack() *cobra.Command {
	var flags struct {
		To int `flag:",positive" arg:"version" help:"the version, which may be a rejected one (default: the current one's parent)"`
	}
	command := &cobra.Command{
		Use:     "rollback LOCATION",
		Short:   "Make another version current",
		Example: "  kinema registry rollback models/\n  kinema registry rollback models/ --to 12",
		Args:    takes("LOCATION"),
		RunE: a.changeRegistry(func(ctx context.Context, r *registry.Registry) error {
			v, err := r.Find(ctx, flags.To)
			if err != nil {
				return err
			}
			if _, err := model.Load(r.Folder(v)); err != nil {
				return err
			}
			if err := r.RollBack(ctx, v); err != nil {
				return err
			}
			_, err = fmt.Fprintf(a.out, "Version %d is current.\n", v.Number)
			return err
		}),
	}
	declare(command.Flags(), &flags)
	return command
}

func (a *app) prune() *cobra.Command {
	var flags struct {
		Keep int `flag:",positive" arg:"N" help:"keep the N newest versions, the current one and its parent"`
	}
	command := &cobra.Command{
		Use:     "prune LOCATION --keep N",
		Short:   "Delete old versions",
		Example: "  kinema registry prune models/ --keep 5",
		Args:    takes("LOCATION"),
		PreRunE: func(*cobra.Command, []string) error {
			if flags.Keep == 0 {
				return errors.New("say how many versions to keep, with --keep")
			}
			return nil
		},
		RunE: a.changeRegistry(func(ctx context.Context, r *registry.Registry) error {
			removed, err := r.Prune(ctx, flags.Keep)
			if err == nil {
				_, err = fmt.Fprintf(a.out, "Versions deleted: %d\n", len(removed))
			}
			return err
		}),
	}
	declare(command.Flags(), &flags)
	return command
}
