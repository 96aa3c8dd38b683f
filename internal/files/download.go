package files

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"slices"
	"sync"

	"cloud.google.com/go/storage"
)

const (
	// blockSize makes a request's latency small beside its transfer. Most clips fit in one block.
	blockSize = 8 << 20
	// keptBlocks lets a decoder move between a file's index, its sound and its pictures.
	keptBlocks = 3
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// fetch reads a range, or with length −1 the whole object, whose CRC32C the library then checks.
// Generation −1 is the newest.
func (o Object) fetch(ctx context.Context, generation, offset, length int64) (data []byte, metadata map[string]string, err error) {
	if o.prefix() == "" {
		return nil, nil, errAbsent
	}
	err = o.do(ctx, func(t try) error {
		r, err := t.object.Generation(generation).NewRangeReader(t, offset, length)
		if err != nil {
			return err
		}
		defer func() { _ = r.Close() }()
		buffer := bytes.NewBuffer(make([]byte, 0, max(r.Remain(), 0)+bytes.MinRead))
		_, err = buffer.ReadFrom(t.watch(r))
		data, metadata = buffer.Bytes(), r.Metadata()
		return err
	})
	return data, metadata, err
}

func (o Object) read(ctx context.Context) ([]byte, error) {
	data, _, err := o.Get(ctx)
	return data, err
}

type remoteFile struct {
	*io.SectionReader
	close func() error
}

func (f remoteFile) Close() error { return f.close() }

func (o Object) open(ctx context.Context) (File, error) {
	attrs, err := o.attrs(ctx)
	if err != nil {
		return nil, o.explain(ctx, err)
	}
	if attrs.Size > blockSize && attrs.ContentEncoding != "gzip" { // The service unpacks gzip, and then ignores ranges.
		b := &blocks{ctx: ctx, object: o, attrs: attrs}
		return remoteFile{io.NewSectionReader(b, 0, attrs.Size), b.close}, nil
	}
	data, err := o.read(ctx)
	if err != nil {
		return nil, err
	}
	return remoteFile{io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), func() error { return nil }}, nil
}

// blocks reads one generation of a large object by ranges. A range has no checksum, so the
// object's is checked when the blocks have been read from first to last.
type blocks struct {
	ctx    context.Context
	object Object
	attrs  *storage.ObjectAttrs

	mu     sync.Mutex
	kept   []block // The most recently used comes first.
	summed int64   // How many bytes from the start are in sum.
	sum    uint32
	err    error // Once a read has failed, all do.
}

type block struct {
	start int64
	data  []byte
}

// ReadAt relies on an io.SectionReader to keep it within the object.
func (b *blocks) ReadAt(p []byte, offset int64) (n int, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for n < len(p) && b.err == nil {
		position := offset + int64(n)
		var current block
		if current, b.err = b.load(position - position%blockSize); b.err == nil {
			b.err = b.check(current)
		}
		if b.err == nil {
			n += copy(p[n:], current.data[position-current.start:])
		}
	}
	return n, b.err
}

func (b *blocks) close() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.kept = nil
	return b.err
}

func (b *blocks) check(next block) error {
	if next.start == b.summed {
		b.sum = crc32.Update(b.sum, castagnoli, next.data)
		b.summed += int64(len(next.data))
	}
	if b.summed == b.attrs.Size && b.sum != b.attrs.CRC32C {
		return failure("%s was damaged on its way here; run the command again", b.object)
	}
	return nil
}

func (b *blocks) load(start int64) (block, error) {
	if i := slices.IndexFunc(b.kept, func(kept block) bool { return kept.start == start }); i >= 0 {
		found := b.kept[i]
		b.kept = slices.Insert(slices.Delete(b.kept, i, i+1), 0, found)
		return found, nil
	}
	length := min(blockSize, b.attrs.Size-start)
	data, _, err := b.object.fetch(b.ctx, b.attrs.Generation, start, length)
	if errors.Is(err, errAbsent) || err == nil && int64(len(data)) != length {
		err = failure("%s was replaced or deleted while it was being read; run the command again", b.object)
	}
	if err != nil {
		return block{}, err
	}
	b.kept = slices.Insert(b.kept[:min(len(b.kept), keptBlocks-1)], 0, block{start, data})
	return b.kept[0], nil
}
