// Package filestest gives tests a Cloud Storage bucket on loopback, and a proxy that makes it fail.
// Both set the environment, which child processes inherit, so their tests cannot be parallel.
package filestest

import (
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/fsouza/fake-gcs-server/fakestorage"

	"example.com/kinema/internal/files"
)

const emulatorVariable = "STORAGE_EMULATOR_HOST"

// Bucket starts fake-gcs-server, in place of any earlier one, and returns the location of its
// empty bucket. The test fails if anything asks the cloud's metadata service for credentials.
func Bucket(t testing.TB) (location string) {
	t.Helper()
	const name = "kinema-test"
	fake, err := fakestorage.NewServerWithOptions(fakestorage.Options{NoListener: true, PublicHost: "127.0.0.1"})
	must(t, err)
	fake.CreateBucketWithOpts(fakestorage.CreateBucketOpts{Name: name})
	t.Setenv(emulatorVariable, serve(t, fake.HTTPHandler()))
	t.Setenv("GOOGLE_CLOUD_UNIVERSE_DOMAIN", "googleapis.com")
	t.Setenv("GCE_METADATA_HOST", serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("the metadata service was asked for %s", r.URL)
		http.NotFound(w, r)
	})))
	return "gs://" + name
}

// serve returns the host and port of a server that lasts as long as the test.
func serve(t testing.TB, handler http.Handler) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// Everywhere runs a test three times with an empty folder: on the disk, in a bucket, and in a bucket behind a [Flaky] proxy.
func Everywhere(t *testing.T, test func(t *testing.T, folder string)) {
	t.Run("disk", func(t *testing.T) { test(t, t.TempDir()) })
	t.Run("bucket", func(t *testing.T) { test(t, Bucket(t)+"/folder") })
	t.Run("flaky", func(t *testing.T) {
		bucket := Bucket(t)
		NewProxy(t).Inject(Flaky(1, 0.3))
		test(t, bucket+"/folder")
	})
}

// Plant writes a file, with the folders that lead to it, and returns its location.
func Plant(t testing.TB, location, content string) string {
	t.Helper()
	must(t, files.MakeFolder(t.Context(), files.Dir(location)))
	must(t, files.Write(t.Context(), location, func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}))
	return location
}

// Upload copies the files of a local folder, at any depth, to a location, which it returns.
func Upload(t testing.TB, folder, location string) string {
	t.Helper()
	must(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, name))
		Plant(t, files.Join(location, name), string(content))
		return err
	}))
	return location
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
