package main

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"example.com/kinema/internal/files"
	"example.com/kinema/pipelines"
	"example.com/kinema/pipelines/runner"
)

func (a *app) commonFlags(root *cobra.Command) {
	var config string
	var verbose bool
	e, f := &a.execution, root.PersistentFlags()
	f.StringVar((*string)(&e.Runner), "runner", string(runner.Prism), fmt.Sprint("Beam runner, one of ", runner.Names, "; see 'kinema help clusters'"))
	f.StringVar(&e.Cache, "cache", "", "`location` of the cache (default: kinema in your cache folder)")
	f.Func("cache-limit", "`size` to trim the cache to after a run (default: "+humanize.Bytes(pipelines.DefaultCacheLimit)+", or none in a bucket)", func(text string) error {
		size, err := humanize.ParseBytes(text)
		if err != nil || size > math.MaxInt64 {
			return errors.New("give a size such as 500MB or 20GB")
		}
		e.CacheLimit = max(int64(size), 1)
		return nil
	})
	f.IntVar(&e.Shards, "shards", 0, "pieces that each fan-out is cut into (default: 1, and more on a cluster)")
	f.IntVar(&e.RoundsPerJob, "rounds-per-job", 0, "solver rounds in one Beam job (default: 1, and more on a cluster)")
	f.Uint64Var(&a.seed, "seed", 0, "seed of every random choice")
	f.StringVar(&config, "config", "", "YAML or JSON `file` of flag names and values; flags win")
	f.BoolVarP(&a.monitor.quiet, "quiet", "q", false, "show only results, warnings and errors")
	f.BoolVar(&verbose, "verbose", false, "show Beam's own log")
	clusterFlags(root, &e.Cluster)

	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		if config != "" {
			if err := applyConfig(command, config); err != nil {
				return fmt.Errorf("%s: %w", config, err)
			}
		}
		handler := slog.DiscardHandler
		if verbose {
			handler = slog.NewTextHandler(a.log, &slog.HandlerOptions{Level: slog.LevelDebug})
		}
		slog.SetDefault(slog.New(handler))
		return e.Check()
	}
}

// applyConfig sets the flags that the call left out. One file can serve every command.
func applyConfig(command *cobra.Command, path string) error {
	text, err := files.Read(command.Context(), path)
	if err != nil {
		return files.Cause(err)
	}
	var values map[string]string
	if err := yaml.Unmarshal(text, &values); err != nil {
		return fmt.Errorf("expected lines such as \"parts: 10\": %w", err)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		switch flag := command.Flags().Lookup(name); {
		case flag == nil && !hasFlag(command.Root(), name):
			return fmt.Errorf("there is no setting %q", name)
		case flag != nil && !flag.Changed:
			if err := command.Flags().Set(name, values[name]); err != nil {
				return err
			}
		}
	}
	return nil
}

func hasFlag(command *cobra.Command, name string) bool {
	return command.Flags().Lookup(name) != nil ||
		slices.ContainsFunc(command.Commands(), func(c *cobra.Command) bool { return hasFlag(c, name) })
}

// optional returns a flag's setter for a setting that stays nil unless it is given.
func optional[T any](setting **T, parse func(string) (T, error)) func(string) error {
	return func(text string) error {
		value, err := parse(text)
		*setting = &value
		return errors.Unwrap(err)
	}
}

// positive returns a flag's setter for a setting in which zero would stand for the default.
func positive[T int | float64](setting *T) func(string) error {
	return func(text string) error {
		value, err := strconv.ParseFloat(text, 64)
		if err != nil || !(value > 0) {
			return errors.New("it must be a number above 0")
		}
		if *setting = T(value); float64(*setting) != value {
			return errors.New("it must be a whole number")
		}
		return nil
	}
}

func boxesFlag(f *pflag.FlagSet, location *string) {
	f.StringVar(location, "boxes", "", "CSV `file` of figure boxes, in place of the tracker")
}
