package files

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"strings"
)

const scheme = "gs://"

var (
	// urlForm needs two letters before the colon, which leaves C:/ a path.
	urlForm    = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+:[/\\]`)
	bucketForm = regexp.MustCompile(`^[a-z0-9][a-z0-9._-]*$`)
)

// Remote reports whether a location is in Cloud Storage.
func Remote(location string) bool { return strings.HasPrefix(location, scheme) }

// Check refuses, with an *fs.PathError, a URL that is not of the form gs://bucket/name.
// Every function here that takes a context does so too.
func Check(location string) error {
	var cause string
	switch bucket, _ := split(location); {
	case Remote(location) && !bucketForm.MatchString(bucket):
		cause = "no valid bucket name follows gs://"
	case Remote(location) || !urlForm.MatchString(location):
		return nil
	case strings.EqualFold(location[:len("gs:")], "gs:"):
		cause = "write a Cloud Storage location as gs://bucket/name"
	default:
		cause = "this kind of URL is not supported; give a local path or gs://bucket/name"
	}
	return &fs.PathError{Op: "open", Path: location, Err: errors.New(cause)}
}

// split returns the parts of a remote location. The name is empty for a whole bucket.
func split(location string) (bucket, name string) {
	bucket, name, _ = strings.Cut(strings.TrimPrefix(location, scheme), "/")
	return bucket, strings.TrimRight(name, "/")
}

// Join is filepath.Join for any location. ".." does not lead out of a bucket.
func Join(base string, names ...string) string {
	if !Remote(base) {
		return filepath.Join(append([]string{base}, names...)...)
	}
	bucket, name := split(base)
	name = path.Join("/", name, filepath.ToSlash(strings.Join(names, "/")))
	return scheme + bucket + strings.TrimSuffix(name, "/")
}

// Dir returns the folder that holds a location. A bucket is its own folder.
func Dir(location string) string {
	if Remote(location) {
		return Join(location, "..")
	}
	return filepath.Dir(location)
}

// Base returns the last name of a location.
func Base(location string) string {
	if Remote(location) {
		return path.Base(location)
	}
	return filepath.Base(location)
}

// Abs returns a clean location that means the same in any working folder.
func Abs(location string) (string, error) {
	if err := Check(location); err != nil {
		return "", err
	}
	if Remote(location) {
		return Join(location), nil
	}
	return filepath.Abs(location)
}
