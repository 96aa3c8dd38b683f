package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"example.com/kinema/features/synth"
	"example.com/kinema/pipelines/runner"
)

func TestCount(t *testing.T) {
	dir := t.TempDir()
	paths := []string{filepath.Join(dir, "absent.avi")}
	for i, action := range []string{"walk", "wave", "walk"} {
		paths = append(paths, filepath.Join(dir, fmt.Sprint(i, ".avi")))
		if err := (synth.Clip{Action: action, Person: 40 + i}).Save(t.Context(), paths[i+1]); err != nil {
			t.Fatal(err)
		}
	}
	var out strings.Builder
	err := count(t.Context(), &out, runner.Options{Cache: dir}, "../../testdata/format1/root.kinema", paths)
	if want := "(unusable): 1\nwalk: 2\nwave: 1\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v", &out, err)
	}
}
