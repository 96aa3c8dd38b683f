package files

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"mime"
	"os"
	"path"

	"cloud.google.com/go/storage"
)

// creatorKey is the metadata by which a creator knows its own object.
const creatorKey = "kinema-creator"

// upload sends content in one request, which the service accepts whole and with the right CRC32C, or not at all.
func (o Object) upload(ctx context.Context, content func() io.Reader, attrs storage.ObjectAttrs, onlyNew bool) error {
	if o.prefix() == "" {
		return errors.New("it is a bucket; add a name")
	}
	err := o.do(ctx, func(t try) error {
		object := t.object
		if onlyNew {
			object = object.If(storage.Conditions{DoesNotExist: true})
		}
		w := object.NewWriter(t)
		w.CRC32C, w.Metadata, w.CustomTime = attrs.CRC32C, attrs.Metadata, attrs.CustomTime
		w.SendCRC32C, w.ChunkSize = true, 0
		w.CacheControl = "no-cache" // A public object may otherwise be served stale for an hour.
		w.ContentType = mime.TypeByExtension(path.Ext(string(o)))
		_, err := io.Copy(w, t.watch(content()))
		// Close has the service's answer. If content is missing, that is a bad checksum.
		if answer := w.Close(); answer != nil {
			return answer
		}
		return err
	})
	if errors.Is(err, errAbsent) {
		return o.noBucket()
	}
	return err
}

// write gathers the content in a temporary file, since it may be large and may have to be sent again.
func (o Object) write(ctx context.Context, write func(io.Writer) error) error {
	spool, err := os.CreateTemp("", "kinema-upload-*")
	if err != nil {
		return fmt.Errorf("no temporary file: %w", err)
	}
	_ = os.Remove(spool.Name()) // Where an open file can be removed, not even a crash leaves it behind.
	defer func() { _, _ = spool.Close(), os.Remove(spool.Name()) }()
	sum := crc32.New(castagnoli)
	if err := writeBuffered(io.MultiWriter(spool, sum), write); err != nil {
		return err
	}
	size, err := spool.Seek(0, io.SeekCurrent)
	if err != nil {
		return err
	}
	return o.upload(ctx, func() io.Reader { return io.NewSectionReader(spool, 0, size) }, storage.ObjectAttrs{CRC32C: sum.Sum32()}, false)
}

func (o Object) create(ctx context.Context, data []byte) error {
	creator := rand.Text()
	attrs := storage.ObjectAttrs{CRC32C: crc32.Checksum(data, castagnoli), Metadata: map[string]string{creatorKey: creator}}
	err := o.upload(ctx, func() io.Reader { return bytes.NewReader(data) }, attrs, true)
	if !errors.Is(err, errChanged) {
		return err
	}
	// The object in the way may be from a try of ours whose answer was lost.
	present, err := o.attrs(ctx)
	if errors.Is(err, errAbsent) || err == nil && present.Metadata[creatorKey] != creator {
		return fs.ErrExist
	}
	return err
}
