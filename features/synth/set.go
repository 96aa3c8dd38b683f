package synth

import (
	"context"
	"fmt"
	"io"
	"strings"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/parallel"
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
		if err := files.MakeFolder(ctx, files.Join(dir, action)); err != nil {
			return "", err
		}
	}
	var table strings.Builder
	table.WriteString("path,label,group,split\n")
	var saves []func() error
	for _, action := range Actions {
		for person := 1; person <= people; person++ {
			path, split := fmt.Sprintf("%s/person%d.mp4", action, person), "train"
			if person > people-testPeople {
				split = "test"
			}
			fmt.Fprintf(&table, "%s,%s,person%d,%s\n", path, action, person, split)
			clip := Clip{Action: action, Person: person, Mirror: person%2 == 0}
			saves = append(saves, func() error { return clip.Save(ctx, files.Join(dir, path)) })
		}
	}
	if err := parallel.For(ctx, len(saves), func(i int) error { return saves[i]() }); err != nil {
		return "", err
	}
	manifest = files.Join(dir, "clips.csv")
	err = files.Write(ctx, manifest, func(w io.Writer) error {
		_, err := io.WriteString(w, table.String())
		return err
	})
	if err != nil {
		return "", err
	}
	return manifest, nil
}
