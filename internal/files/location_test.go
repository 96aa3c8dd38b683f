package files_test

import (
	"strings"
	"testing"

	"example.com/kinema/internal/files"
)

func TestNames(t *testing.T) {
	for _, c := range [][2]string{
		{files.Join("gs://b", "x", "y.mp4"), "gs://b/x/y.mp4"},
		{files.Join("gs://b/x/", "../y"), "gs://b/y"},
		{files.Join("gs://b/x", "../../other/y"), "gs://b/other/y"},
		{files.Join("gs://b/"), "gs://b"},
		{files.Dir("gs://b/x/y/"), "gs://b/x"},
		{files.Dir("gs://b/x"), "gs://b"},
		{files.Dir("gs://b"), "gs://b"},
		{files.Base("gs://b/x/y/"), "y"},
		{files.Base("gs://b"), "b"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestOtherURLsAreRefused(t *testing.T) {
	for location, want := range map[string]string{
		"gs:/b/x": "as gs://bucket/name", "GS://b/x": "as gs://bucket/name", `gs:\b\x`: "as gs://bucket/name",
		"gs://": "bucket name", "gs:///x": "bucket name", "gs://My Bucket/x": "bucket name",
		"s3://b/x": "not supported", "https://example.com/x": "not supported", "file:///x": "not supported",
	} {
		if _, err := files.Stat(t.Context(), location); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", location, err)
		}
	}
	for _, location := range []string{`C:\clips`, "C:/clips", "10:30.mp4", "take:1.mp4", "gs://a.b-c_d"} {
		must(t, files.Check(location))
	}
}

func FuzzLocation(f *testing.F) {
	f.Add("gs://b/x/", "../y")
	f.Add("gs:/", "")
	f.Fuzz(func(t *testing.T, base, name string) {
		clean, err := files.Abs(base)
		if err != nil || !files.Remote(base) {
			return
		}
		bucket, _, _ := strings.Cut(strings.TrimPrefix(base, "gs://"), "/")
		if joined := files.Join(base, name); !strings.HasPrefix(joined+"/", "gs://"+bucket+"/") || joined != files.Join(clean, name) && !strings.Contains(base, "..") {
			t.Errorf("Join(%q, %q) is %q", base, name, joined)
		}
	})
}
