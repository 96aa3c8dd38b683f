package dataset

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/files/filestest"
)

// relative words each row's label, name and location within a folder.
func relative(t *testing.T, folder, location string) (rows []string, notes int) {
	t.Helper()
	set, err := Load(location, Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range set.Rows {
		rows = append(rows, row.Label+" "+row.Name+" "+strings.ReplaceAll(strings.TrimPrefix(row.Path, folder), `\`, "/"))
	}
	return rows, len(set.Notes)
}

func TestClassFoldersEverywhere(t *testing.T) {
	filestest.Everywhere(t, func(t *testing.T, folder string) {
		for _, name := range []string{
			"walk/a.mp4", "walk/b/1.png", "walk/b/2.png", "walk/.c.mp4", "walk/notes.txt", "walk-fast/a.mp4", "__MACOSX/walk/a.mp4", "../data2/run/a.mp4",
		} {
			filestest.Plant(t, files.Join(folder, "data", name), "")
		}
		want := []string{"walk walk/a.mp4 /data/walk/a.mp4", "walk walk/b /data/walk/b", "walk-fast walk-fast/a.mp4 /data/walk-fast/a.mp4"}
		if got, notes := relative(t, folder, folder+"/data/"); !slices.Equal(got, want) || notes != 1 {
			t.Errorf("got %q and %d notes", got, notes)
		}
		at := func(name string) string { return files.Join(folder, "data", name) }
		got, err := Inputs([]string{at("gone.mp4"), at("walk"), at("walk/b")}, false)
		if err != nil || !slices.Equal(got, []string{at("gone.mp4"), at("walk/a.mp4"), at("walk/b"), at("walk/b")}) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestManifestsEverywhere(t *testing.T) {
	filestest.Everywhere(t, func(t *testing.T, folder string) {
		fromMac := norm.NFD.String("été/café.mp4")
		filestest.Plant(t, files.Join(folder, "lists", fromMac), "")
		manifest := filestest.Plant(t, files.Join(folder, "lists", "clips.csv"),
			"path,label\na.mp4,x\n../b.mp4,x\nsub\\c.mp4,x\nété/café.mp4,x\ngs://other/d.mp4,x\n")
		want := []string{
			"x a.mp4 /lists/a.mp4", "x ../b.mp4 /b.mp4", `x sub\c.mp4 /lists/sub/c.mp4`,
			"x été/café.mp4 /lists/" + fromMac, "x gs://other/d.mp4 gs://other/d.mp4",
		}
		if got, _ := relative(t, folder, manifest); !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
		boxes, err := LoadBoxes(filestest.Plant(t, files.Join(folder, "boxes.csv"), "path,frame,x,y,width,height\nlists/a.mp4,0,1,2,3,4\n"))
		if err != nil || boxes[files.Join(folder, "lists", "a.mp4")][0].H != 4 {
			t.Errorf("got %v, %v", boxes, err)
		}
	})
}

func TestAnOutageIsNoMissingClip(t *testing.T) {
	bucket, proxy := filestest.Bucket(t), filestest.NewProxy(t)
	manifest := filestest.Plant(t, files.Join(t.TempDir(), "clips.csv"), "path,label\n"+bucket+"/café.mp4,x\n")
	proxy.Inject(filestest.Always(http.StatusServiceUnavailable))
	_, manifestErr := Load(manifest, Options{})
	_, folderErr := Load(bucket, Options{})
	_, inputsErr := Inputs([]string{bucket + "/clips"}, false)
	for i, err := range []error{manifestErr, folderErr, inputsErr} {
		if !errors.Is(err, files.ErrStorage) {
			t.Errorf("error %d is %v", i, err)
		}
	}
}

func TestNamesThatOnlyABucketHas(t *testing.T) {
	bucket := filestest.Bucket(t)
	filestest.Plant(t, bucket+"/walk/a.mp4", "")
	if got, _ := relative(t, bucket, bucket); !slices.Equal(got, []string{"walk walk/a.mp4 /walk/a.mp4"}) {
		t.Errorf("a whole bucket gave %q", got)
	}
	filestest.Plant(t, bucket+"/walk//b.mp4", "")
	if _, err := Load(bucket, Options{}); err == nil || !strings.Contains(err.Error(), "walk//b.mp4: a name with two slashes") {
		t.Errorf("error is %v", err)
	}
}
