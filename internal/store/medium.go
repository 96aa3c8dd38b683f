package store

import (
	"context"
	"crypto/rand"
	"regexp"
	"time"

	"example.com/kinema/internal/files"
)

// medium holds the store's files, each with the time of its last use.
// Names are slash-separated and relative to the store.
type medium interface {
	// read returns a file. It is fresh if this use need not be marked.
	read(ctx context.Context, name string) (data []byte, fresh bool, err error)
	// vouch says whether a file is known, without reading it, to be as it was written.
	vouch(ctx context.Context, name string) (intact, fresh bool, err error)
	// write replaces a file, atomically, with the parts one after the other.
	write(ctx context.Context, name string, parts ...[]byte) error
	// touch marks a file as used now.
	touch(ctx context.Context, name string) error
	lastUse(ctx context.Context, name string) (time.Time, error)
	// now returns the earliest last use that a file used from now on can show. It may write the named file.
	now(ctx context.Context, name string) (time.Time, error)
	remove(ctx context.Context, name string) error
	list(ctx context.Context, a area) ([]entry, error)
}

// mediumAt keeps to one subfolder, because a user may give a location that holds
// other things. The number in its name is the version of the layout.
func mediumAt(location string) medium {
	root := files.Join(location, "kinema-store-1")
	if files.Remote(root) {
		return bucket{root}
	}
	return disk{root}
}

// area is one family of the store's files: their folder and the form of their
// names. A file of any other name is not the store's, and is never listed.
type area struct {
	folder string
	form   *regexp.Regexp
}

var (
	objects     = area{"objects", regexp.MustCompile(`^objects/[a-z0-9_-]+/[0-9a-f]{64}\.kinema-object$`)}
	holds       = randomlyNamed("holds")
	temporaries = randomlyNamed("temporaries")
)

func objectName(key Key) string { return objects.folder + "/" + string(key) + ".kinema-object" }

// randomlyNamed returns an area whose names come from newName.
func randomlyNamed(folder string) area {
	return area{folder, regexp.MustCompile(`^` + folder + `/[A-Z2-7]{26,}\.kinema-` + folder + `$`)}
}

func (a area) newName() string { return a.folder + "/" + rand.Text() + ".kinema-" + a.folder }

// entry describes a file.
type entry struct {
	name string
	size int64
	used time.Time
}
