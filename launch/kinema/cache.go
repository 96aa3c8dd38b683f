package main

import (
	"context"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"example.com/kinema/internal/store"
)

func init() { register((*app).cache) }

func (a *app) cache() *cobra.Command {
	report := func(measure func(*store.Store, context.Context) (store.Usage, error)) func(*cobra.Command, []string) error {
		return a.work(func(ctx context.Context, _ []string) error {
			s, err := store.Open(ctx, a.execution.Cache)
			if err != nil {
				return err
			}
			usage, err := measure(s, ctx)
			if err == nil {
				fmt.Fprintf(a.out, "%s holds %d objects, %s\n", s.Location(), usage.Objects, humanize.Bytes(uint64(usage.Bytes)))
			}
			return err
		})
	}
	command := &cobra.Command{
		Use:     "cache",
		Short:   "Show the cache's location and size",
		Example: "  kinema cache\n  kinema cache clear --cache gs://bucket/cache",
		Args:    takes(),
		RunE:    report((*store.Store).Usage),
	}
	command.AddCommand(&cobra.Command{
		Use:   "clear",
		Short: "Empty the cache, except what a running job is using",
		Args:  takes(),
		RunE:  report(func(s *store.Store, ctx context.Context) (store.Usage, error) { return s.Trim(ctx, 0) }),
	})
	return command
}
