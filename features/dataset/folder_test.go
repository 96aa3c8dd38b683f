package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func tree(t *testing.T, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		write(t, dir, name, "")
	}
	return dir
}

func link(t *testing.T, target, path string) {
	t.Helper()
	if err := os.Symlink(target, path); err != nil {
		t.Skip("no links here:", err)
	}
}

func listed(set *Set) (rows []string) {
	for _, row := range set.Rows {
		rows = append(rows, fmt.Sprint(row.Name, " ", row.Label, " ", row.Test))
	}
	return rows
}

func TestClassFolders(t *testing.T) {
	dir := tree(t, "car/a.MP4", "car/a.jpg", "car/day 2/b.avi", "car/c/1.png", "car/c/2.png", "car/d.cine", "car/e.cine",
		"train/1.jpg", "train/2.jpg", "empty/notes.txt", "loose.avi", "README.txt",
		"car/._a.MP4", "car/.DS_Store", "car/Thumbs.db", ".git/x.avi", "car/@eaDir/a/1.jpg")
	set := load(t, dir)
	equal(t, listed(set), []string{
		"car/a.MP4 car false", "car/c car false", "car/day 2/b.avi car false", "train/1.jpg train false", "train/2.jpg train false",
	})
	equal(t, set.Rows[1].Path, filepath.Join(dir, "car", "c"))
	equal(t, set.HasSplit, false)
	equal(t, set.Grouping, "source file")
	equal(t, set.Notes, []string{
		dir + ": left out loose.avi (not in a class folder)",
		dir + ": left out empty (no clips in it)",
		dir + ": left out car/d.cine (not a known type of video or image) and 1 more like it",
		dir + ": left out car/a.jpg (an image beside clips)",
	})
}

func TestAccentsInEitherFormAreOneClass(t *testing.T) {
	equal(t, Classes(load(t, tree(t, "train/cafe\u0301/a.avi", "test/caf\u00e9/b.avi")).Rows), []string{"caf\u00e9"})
}

func TestSplitFolders(t *testing.T) {
	set := load(t, tree(t, "Training/run/a.avi", "test/run/a.avi"))
	equal(t, listed(set), []string{"Training/run/a.avi run false", "test/run/a.avi run true"})
	equal(t, set.HasSplit, true)
}

func TestFolderRefusals(t *testing.T) {
	for want, names := range map[string][]string{
		"no class folders":                {"a.avi"},
		`"val" is neither train nor test`: {"train/run/a.avi", "val/run/b.avi"},
		"differs only in case":            {"train/run/a.avi", "test/Run/b.avi"},
	} {
		_, err := Load(tree(t, names...), Options{})
		refused(t, err, want)
	}
}

func TestLinks(t *testing.T) {
	dir := tree(t, "run/a.avi")
	link(t, tree(t, "b.avi"), filepath.Join(dir, "walk"))
	link(t, dir, filepath.Join(dir, "run", "loop"))
	link(t, "absent", filepath.Join(dir, "run", "broken.avi"))
	equal(t, listed(load(t, dir)), []string{"run/a.avi run false", "run/broken.avi run false", "walk/b.avi walk false"})

	link(t, "run", filepath.Join(dir, "sprint"))
	_, err := Load(dir, Options{})
	refused(t, err, "the same clip and range")
}

func TestInputs(t *testing.T) {
	t.Chdir(tree(t, "all/z.avi", "all/frames/1.png", "all/b/c.mp4", "all/notes.txt", "none/notes.txt"))
	inputs, err := Inputs([]string{"missing.avi", "all", "./all/frames", "all/notes.txt"}, false)
	must(t, err)
	for i := range inputs {
		inputs[i] = filepath.ToSlash(inputs[i])
	}
	equal(t, inputs, []string{"missing.avi", "all/b/c.mp4", "all/frames", "all/z.avi", "./all/frames", "all/notes.txt"})
	_, err = Inputs([]string{"none"}, false)
	refused(t, err, "none: no clips")
}

func TestInputsOfAnImageModel(t *testing.T) {
	t.Chdir(tree(t, "all/z.JPG", "all/b/2.png", "all/b/1.png", "all/c.mp4", "clips/c.mp4"))
	inputs, err := Inputs([]string{"all", "missing.png"}, true)
	must(t, err)
	equal(t, filepath.ToSlash(strings.Join(inputs, " ")), "all/b/1.png all/b/2.png all/z.JPG missing.png")
	_, err = Inputs([]string{"clips"}, true)
	refused(t, err, "clips: no images")
}
