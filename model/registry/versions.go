package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/kinema/internal/files"
)

// Listed is a version with its story.
type Listed struct {
	Version
	Time time.Time `json:"time"`
	// Event is [Promoted] or [Rejected], as it was when the version was trained, and Reason says why.
	Event   Event  `json:"event"`
	Reason  string `json:"reason"`
	Current bool   `json:"current"`
}

// Versions returns those that have not been pruned, the oldest first. An empty registry is an error.
func (r *Registry) Versions(ctx context.Context) ([]Listed, error) {
	if r.entries == 0 {
		return nil, fmt.Errorf("%s: there is no registry here", r.location)
	}
	history := make([]Entry, r.entries)
	if err := files.Each(ctx, len(history), func(ctx context.Context, i int) (err error) {
		history[i], err = r.entry(ctx, i+1)
		return files.IgnoreAbsence(err)
	}); err != nil {
		return nil, err
	}
	var versions []Listed
	for _, e := range history {
		switch e.Event {
		case Promoted, Rejected:
			versions = append(versions, Listed{e.Latest, e.Time, e.Event, e.Reason, e.Latest.Number == r.Current.Number})
		case Pruned:
			versions = slices.DeleteFunc(versions, func(v Listed) bool { return slices.Contains(e.Removed, v.Number) })
		}
	}
	return versions, nil
}

// Find returns the version of that number. For 0 it returns the one to roll back to: the one that was current before the current one was trained.
func (r *Registry) Find(ctx context.Context, number int) (Version, error) {
	versions, err := r.Versions(ctx)
	if err != nil {
		return Version{}, err
	}
	for _, v := range versions {
		if v.Number == cmp.Or(number, r.Current.Parent) {
			return v.Version, nil
		}
	}
	if number == 0 {
		return Version{}, fmt.Errorf("%s: version %d has no parent to go back to; name a version", r.location, r.Current.Number)
	}
	return Version{}, fmt.Errorf("%s: there is no version %d, or it was pruned", r.location, number)
}

// RollBack makes a version from [Registry.Find] current. It stays so until the data changes and a new version does as well.
func (r *Registry) RollBack(ctx context.Context, v Version) error {
	reason := fmt.Sprintf("version %d was made current by hand, in place of %d", v.Number, r.Current.Number)
	return r.commit(ctx, Entry{Event: RolledBack, Reason: reason, State: State{v, r.Latest, r.Seen}})
}

// Prune deletes every version but the keep newest, the current one and, to roll back to, its parent.
// It returns their numbers.
func (r *Registry) Prune(ctx context.Context, keep int) (removed []int, err error) {
	if keep < 1 {
		return nil, errors.New("at least one version must be kept")
	}
	versions, err := r.Versions(ctx)
	if err != nil {
		return nil, err
	}
	kept := map[string]bool{r.Current.Folder: true}
	for i, v := range versions {
		if v.Current || v.Number == r.Current.Parent || i >= len(versions)-keep {
			kept[v.Folder] = true
		} else {
			removed = append(removed, v.Number)
		}
	}
	if len(removed) > 0 {
		// The entry comes first, so that nobody can roll back to a version that is half deleted.
		if err := r.commit(ctx, Entry{Event: Pruned, Reason: fmt.Sprint("keeping ", keep), Removed: removed, State: r.State}); err != nil {
			return nil, err
		}
	}
	// A folder with a later number may belong to a run that is still going.
	return removed, r.sweep(ctx, func(number int, folder string) bool { return number <= r.Latest.Number && !kept[folder] })
}

// Locate returns where one of a run's files is, or would be, given the run's folder or a registry, whose current version it takes.
func Locate(ctx context.Context, folder, name string) (string, error) {
	own := files.Join(folder, name)
	if found, err := files.Exists(ctx, own); found || err != nil {
		return own, err
	}
	r, err := Open(ctx, folder)
	if err != nil || r.Current.Number == 0 {
		return own, err
	}
	return files.Join(r.Folder(r.Current), name), nil
}
