package synth

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
)

// WriteSet saves dir/<action>/person<N>.mp4 for every action and N from 1 to
// people, replacing files of those names. The last testPeople people form the test
// split. Every other person faces left. It returns the path of the manifest,
// dir/clips.csv, which is written last and has columns path, label, group and split.
func WriteSet(ctx context.Context, dir string, people, testPeople int) (manifest string, err error) {
	if people < 1 || testPeople < 0 || testPeople > people {
		return "", fmt.Errorf("a synthetic set cannot have %d people with %d of them for testing", people, testPeople)
	}
	for _, action := range Actions {
		if err := os.MkdirAll(filepath.Join(dir, action), 0o777); err != nil {
			return "", err
		}
	}
	var table strings.Builder
	table.WriteString("path,label,group,split\n")
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, action := range Actions {
		for person := 1; person <= people; person++ {
			path, split := fmt.Sprintf("%s/person%d.mp4", action, person), "train"
			if person > people-testPeople {
				split = "test"
			}
			fmt.Fprintf(&table, "%s,%s,person%d,%s\n", path, action, person, split)
			clip := Clip{Action: action, Person: person, Mirror: person%2 == 0}
			workers.Go(func() error { return clip.Save(ctx, filepath.Join(dir, path)) })
		}
	}
	if err := workers.Wait(); err != nil {
		return "", err
	}
	manifest = filepath.Join(dir, "clips.csv")
	if err := os.WriteFile(manifest, []byte(table.String()), 0o666); err != nil {
		return "", err
	}
	return manifest, nil
}
