package files

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cloud.google.com/go/storage"
)

// StatAll is [Stat] of each location, with one listing for those that share a folder in a bucket.
// Any failure of storage is the error of every location.
//
// A folder is described by [Contents]: their total size, their latest time, and a Version that changes when any of them does.
func StatAll(ctx context.Context, locations []string) ([]Info, []error) {
	infos, errs := make([]Info, len(locations)), make([]error, len(locations))
	listed, err := listShared(ctx, locations)
	if err == nil {
		err = Each(ctx, len(locations), func(ctx context.Context, i int) error {
			info, found := listed[locations[i]]
			if !found {
				info, errs[i] = Stat(ctx, locations[i])
			}
			if info.Folder {
				info, errs[i] = summarise(ctx, info.Location)
			}
			if infos[i] = info; errors.Is(errs[i], ErrStorage) {
				return errs[i]
			}
			return nil
		})
	}
	if err != nil {
		return make([]Info, len(locations)), slices.Repeat([]error{err}, len(locations))
	}
	return infos, errs
}

// listShared lists, from the first wanted name to the last, each remote folder that holds several of the locations.
func listShared(ctx context.Context, locations []string) (map[string]Info, error) {
	wanted := map[string][]string{}
	for _, location := range locations {
		if _, name := split(location); Remote(location) && Check(location) == nil {
			folder := Dir(location)
			wanted[folder] = append(wanted[folder], name)
		}
	}
	maps.DeleteFunc(wanted, func(_ string, names []string) bool { return len(names) == 1 })
	folders := slices.Collect(maps.Keys(wanted))
	listings := make([][]Info, len(folders))
	err := Each(ctx, len(folders), func(ctx context.Context, i int) (err error) {
		names := wanted[folders[i]]
		// "0" is the character after "/", so the range includes the last name as a folder.
		listings[i], err = Object(folders[i]).listRange(ctx, storage.Query{StartOffset: slices.Min(names), EndOffset: slices.Max(names) + "0"})
		return IgnoreAbsence(err)
	})
	listed := map[string]Info{}
	for _, info := range slices.Concat(listings...) {
		if _, taken := listed[info.Location]; !taken || !info.Folder { // An object hides a folder of its name, as in Stat.
			listed[info.Location] = info
		}
	}
	return listed, err
}

// Contents lists the files directly in a folder whose names do not begin with a dot.
func Contents(ctx context.Context, folder string) ([]Info, error) {
	children, err := List(ctx, folder)
	return slices.DeleteFunc(children, func(child Info) bool {
		return child.Folder || strings.HasPrefix(Base(child.Location), ".")
	}), err
}

func summarise(ctx context.Context, folder string) (Info, error) {
	contents, err := Contents(ctx, folder)
	if err != nil {
		return Info{Location: folder, Folder: true}, err
	}
	summary, hash := Info{Location: folder, Folder: true}, sha256.New()
	for _, file := range contents {
		summary.Size += file.Size
		if file.Modified.After(summary.Modified) {
			summary.Modified = file.Modified
		}
		fmt.Fprintf(hash, "%q %d %d %s\n", Base(file.Location), file.Size, file.Modified.UnixNano(), file.Version)
	}
	summary.Version = fmt.Sprintf("%x", hash.Sum(nil))
	return summary, nil
}
