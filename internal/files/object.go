package files

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"cloud.google.com/go/storage"
	"google.golang.org/api/iterator"
)

// pageSize is the most that Cloud Storage lists in one reply.
const pageSize = 1000

// Object is a gs:// location. Its exported methods serve the cache, which needs more than a file offers.
type Object string

func (o Object) describe(attrs *storage.ObjectAttrs) Info {
	bucket, _ := split(string(o))
	if attrs.Prefix != "" {
		return Info{Location: scheme + bucket + "/" + strings.TrimSuffix(attrs.Prefix, "/"), Folder: true}
	}
	// A generation's creation is the last change of content. Its update time follows the metadata too.
	return Info{
		Location: scheme + bucket + "/" + attrs.Name, Size: attrs.Size, Modified: attrs.Created,
		Version: strconv.FormatInt(attrs.Generation, 10),
	}
}

// prefix is how the names of the objects in this folder begin.
func (o Object) prefix() string {
	if _, name := split(string(o)); name != "" {
		return name + "/"
	}
	return ""
}

func (o Object) notExist() error {
	return &fs.PathError{Op: "open", Path: string(o), Err: syscall.ENOENT}
}

func (o Object) noBucket() error {
	bucket, _ := split(string(o))
	return failure("there is no bucket gs://%s: check its name, or create it", bucket)
}

// explain tells an absent object from an absent bucket, which get the same status.
func (o Object) explain(ctx context.Context, err error) error {
	if !errors.Is(err, errAbsent) {
		return err
	}
	c, err := connect()
	if err != nil {
		return err
	}
	bucket, _ := split(string(o))
	if _, exists := c.buckets.Load(bucket); !exists {
		if _, _, err := o.page(ctx, storage.Query{Prefix: o.prefix()}, 1, ""); err != nil {
			return err
		}
		c.buckets.Store(bucket, true)
	}
	return o.notExist()
}

// page returns one page of a listing, and the token of the next if there is one.
func (o Object) page(ctx context.Context, query storage.Query, size int, token string) (found []*storage.ObjectAttrs, next string, err error) {
	if err := query.SetAttrSelection([]string{"Name", "Size", "Generation", "Created", "CustomTime"}); err != nil {
		return nil, "", err
	}
	err = o.do(ctx, func(t try) (err error) {
		found = nil
		next, err = iterator.NewPager(t.bucket.Objects(t, &query), size, token).NextPage(&found)
		return err
	})
	if errors.Is(err, errAbsent) {
		err = o.noBucket()
	}
	return found, next, err
}

// pages visits all that a query finds in this folder.
func (o Object) pages(ctx context.Context, query storage.Query, visit func(*storage.ObjectAttrs) error) error {
	query.Prefix = o.prefix()
	for token := ""; ; {
		found, next, err := o.page(ctx, query, pageSize, token)
		for _, attrs := range found {
			if err := visit(attrs); err != nil {
				return err
			}
		}
		if token = next; err != nil || next == "" {
			return err
		}
	}
}

// attrs fails with errAbsent for a whole bucket, which is no object.
func (o Object) attrs(ctx context.Context) (attrs *storage.ObjectAttrs, err error) {
	if o.prefix() == "" {
		return nil, errAbsent
	}
	err = o.do(ctx, func(t try) (err error) {
		attrs, err = t.object.Attrs(t)
		return err
	})
	return attrs, err
}

func (o Object) stat(ctx context.Context) (Info, error) {
	attrs, err := o.attrs(ctx)
	if err == nil {
		return o.describe(attrs), nil
	}
	if !errors.Is(err, errAbsent) {
		return Info{}, err
	}
	within, _, err := o.page(ctx, storage.Query{Prefix: o.prefix()}, 1, "")
	if err != nil {
		return Info{}, err
	}
	if len(within) == 0 && o.prefix() != "" {
		return Info{}, o.notExist()
	}
	return Info{Location: string(o), Folder: true}, nil
}

func (o Object) list(ctx context.Context) ([]Info, error) { return o.listRange(ctx, storage.Query{}) }

// listRange lists the children between a query's offsets.
func (o Object) listRange(ctx context.Context, query storage.Query) ([]Info, error) {
	var children []Info
	prefix := o.prefix()
	exists := prefix == ""
	query.Delimiter = "/"
	err := o.pages(ctx, query, func(attrs *storage.ObjectAttrs) error {
		exists = true
		// The Cloud console marks a folder with an empty object of the folder's own name.
		if name := strings.TrimPrefix(attrs.Name+attrs.Prefix, prefix); !slices.Contains([]string{"", "/", "./", "../"}, name) {
			children = append(children, o.describe(attrs))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !exists {
		return nil, o.notExist()
	}
	slices.SortStableFunc(children, func(a, b Info) int { return strings.Compare(a.Location, b.Location) })
	return slices.Compact(children), nil // A folder can appear on several pages.
}

func (o Object) remove(ctx context.Context) error {
	attrs, err := o.attrs(ctx)
	if err != nil {
		return o.explain(ctx, err)
	}
	return o.delete(ctx, attrs)
}

// delete names the generation, so that a repeated request cannot delete what another process has written since.
func (o Object) delete(ctx context.Context, attrs *storage.ObjectAttrs) error {
	err := o.do(ctx, func(t try) error {
		return t.bucket.Object(attrs.Name).If(storage.Conditions{GenerationMatch: attrs.Generation}).Delete(t)
	})
	if errors.Is(err, errAbsent) || errors.Is(err, errChanged) {
		return nil
	}
	return err
}

func (o Object) removeAll(ctx context.Context) error {
	var within []*storage.ObjectAttrs
	err := o.pages(ctx, storage.Query{}, func(attrs *storage.ObjectAttrs) error {
		within = append(within, attrs)
		return nil
	})
	if err == nil {
		err = Each(ctx, len(within), func(ctx context.Context, i int) error { return o.delete(ctx, within[i]) })
	}
	if err != nil {
		return err
	}
	return IgnoreAbsence(o.remove(ctx))
}
