package files

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"time"

	"cloud.google.com/go/storage"
)

// The time of last use is kept twice: as the custom time, which listings and lifecycle rules
// see, and as metadata, which comes with a download.
const (
	usedKey  = "kinema-used"
	labelKey = "kinema-label"
)

// Cached describes an object of a cache.
type Cached struct {
	Info
	Used time.Time
	// Intact is set by [Object.Look] if the name, size and checksum are those that [Object.Put] gave it.
	Intact bool
}

func (o Object) label(size int64, sum uint32) string {
	return fmt.Sprintf("%s %d %08x", Base(string(o)), size, sum)
}

func usedNow() (time.Time, map[string]string) {
	now := time.Now().UTC().Truncate(time.Second) // The library sends no fractions.
	return now, map[string]string{usedKey: now.Format(time.RFC3339)}
}

// Put replaces the object with the parts, one after the other, and marks it as used.
func (o Object) Put(ctx context.Context, parts ...[]byte) error {
	var attrs storage.ObjectAttrs
	for _, part := range parts {
		attrs.CRC32C = crc32.Update(attrs.CRC32C, castagnoli, part)
		attrs.Size += int64(len(part))
	}
	attrs.CustomTime, attrs.Metadata = usedNow()
	attrs.Metadata[labelKey] = o.label(attrs.Size, attrs.CRC32C)
	return o.upload(ctx, func() io.Reader {
		readers := make([]io.Reader, len(parts))
		for i, part := range parts {
			readers[i] = bytes.NewReader(part)
		}
		return io.MultiReader(readers...)
	}, attrs, false)
}

// Get returns the content, and when it was last marked as used, which is the zero time if never.
func (o Object) Get(ctx context.Context) (data []byte, used time.Time, err error) {
	data, metadata, err := o.fetch(ctx, -1, 0, -1)
	if err != nil {
		return nil, used, o.explain(ctx, err)
	}
	used, _ = time.Parse(time.RFC3339, cmp.Or(metadata[usedKey], metadata["Kinema-Used"])) // As a header, it gains capitals.
	return data, used, nil
}

// Touch marks the object as used now.
func (o Object) Touch(ctx context.Context) error {
	return o.explain(ctx, o.do(ctx, func(t try) error {
		now, metadata := usedNow()
		_, err := t.object.Update(t, storage.ObjectAttrsToUpdate{CustomTime: now, Metadata: metadata})
		return err
	}))
}

func (o Object) cached(attrs *storage.ObjectAttrs) Cached {
	if attrs.CustomTime.IsZero() {
		attrs.CustomTime = attrs.Created
	}
	return Cached{Info: o.describe(attrs), Used: attrs.CustomTime}
}

// Look describes the object without downloading it.
func (o Object) Look(ctx context.Context) (Cached, error) {
	attrs, err := o.attrs(ctx)
	if err != nil {
		return Cached{}, o.explain(ctx, err)
	}
	found := o.cached(attrs)
	found.Intact = attrs.Metadata[labelKey] == o.label(attrs.Size, attrs.CRC32C)
	return found, nil
}

// Walk visits every object in this folder, at any depth, until a visit fails.
func (o Object) Walk(ctx context.Context, visit func(Cached) error) error {
	return o.pages(ctx, storage.Query{}, func(attrs *storage.ObjectAttrs) error { return visit(o.cached(attrs)) })
}
