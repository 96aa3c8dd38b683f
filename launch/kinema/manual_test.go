package main

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestTheManualAndTheCommandHaveTheSameFlags(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	documented, root := map[string]bool{}, (&app{monitor: &monitor{out: io.Discard}}).root()
	// These belong to other programs, or are cobra's own.
	others := []string{"platform", "now", "artifacts-dir", "worker", "help", "version"}
	for _, page := range append(pages, "../../README.md") {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile("[ `[]--([a-z][a-z-]*)").FindAllStringSubmatch(string(text), -1) {
			if documented[match[1]] = true; !hasFlag(root, match[1]) && root.PersistentFlags().Lookup(match[1]) == nil && !slices.Contains(others, match[1]) {
				t.Errorf("%s names --%s, which no command has", page, match[1])
			}
		}
	}
	var visit func(*cobra.Command)
	visit = func(c *cobra.Command) {
		c.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if !documented[f.Name] {
				t.Errorf("the manual lacks --%s of %s", f.Name, c.Name())
			}
		})
		for _, sub := range c.Commands() {
			visit(sub)
		}
	}
	visit(root)
}
