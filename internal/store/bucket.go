package store

import (
	"context"
	"strings"
	"time"

	"example.com/kinema/internal/files"
)

// useGrain is how far an object's recorded use may lag. Marking a use is a request that is charged as a write.
const useGrain = time.Hour

// bucket is a folder in Cloud Storage that holds the store's files.
type bucket struct{ root string }

func (b bucket) object(name string) files.Object { return files.Object(b.root + "/" + name) }

func (b bucket) read(ctx context.Context, name string) ([]byte, bool, error) {
	data, used, err := b.object(name).Get(ctx)
	return data, time.Since(used) < useGrain, err
}

func (b bucket) vouch(ctx context.Context, name string) (intact, fresh bool, err error) {
	found, err := b.object(name).Look(ctx)
	return found.Intact, time.Since(found.Used) < useGrain, err
}

func (b bucket) write(ctx context.Context, name string, parts ...[]byte) error {
	return b.object(name).Put(ctx, parts...)
}

func (b bucket) touch(ctx context.Context, name string) error { return b.object(name).Touch(ctx) }

func (b bucket) lastUse(ctx context.Context, name string) (time.Time, error) {
	found, err := b.object(name).Look(ctx)
	return found.Used, err
}

func (b bucket) now(context.Context, string) (time.Time, error) {
	return time.Now().Add(-useGrain), nil
}

func (b bucket) remove(ctx context.Context, name string) error {
	return files.Remove(ctx, string(b.object(name)))
}

func (b bucket) list(ctx context.Context, a area) (entries []entry, err error) {
	err = b.object(a.folder).Walk(ctx, func(found files.Cached) error {
		if name := strings.TrimPrefix(found.Location, b.root+"/"); a.form.MatchString(name) {
			entries = append(entries, entry{name, found.Size, found.Used})
		}
		return nil
	})
	return entries, err
}
