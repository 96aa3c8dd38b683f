package main

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/setting"
	"example.com/kinema/pipelines"
)

// declare gives a set of flags one for each setting in some structs. Package setting says how those are declared.
func declare(f *pflag.FlagSet, holders ...any) {
	f.SortFlags = false
	for _, holder := range holders {
		for _, s := range setting.Of(holder) {
			if flag := f.VarPF(flagValue{s}, s.Name, "", s.Help); s.Switch() {
				flag.NoOptDefVal = "true"
			}
		}
	}
}

type flagValue struct{ setting.Setting }

// String is empty because a setting's help already names its default.
func (flagValue) String() string { return "" }

// printing is the flag of every command that can print JSON.
type printing struct {
	JSON bool `help:"print the result as JSON"`
}

func (a *app) commonFlags(root *cobra.Command) {
	var config string
	var verbose bool
	e, f := &a.execution, root.PersistentFlags()
	declare(f, e)
	f.Func("cache-limit", "`size` to trim the cache to after a run (default: "+humanize.Bytes(pipelines.DefaultCacheLimit)+", or none in a bucket)", func(text string) error {
		size, err := humanize.ParseBytes(text)
		if err != nil || size > math.MaxInt64 {
			return errors.New("give a size such as 500MB or 20GB")
		}
		e.CacheLimit = max(int64(size), 1)
		return nil
	})
	f.Uint64Var(&a.seed, "seed", 0, "`N`, the seed of every random choice")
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
