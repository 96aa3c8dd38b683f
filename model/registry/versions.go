package registry

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/kinema/internal/parallel"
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
	if err := parallel.For(ctx, len(history), func(i int) (err error) {
		history[i], err = r.entry(ctx, i+1)
		return err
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

// Find returns the version of that number. For 0 it returns the one to roll back to: the last that was promoted before the current one.
func (r *Registry) Find(ctx context.Context, number int) (Version, error) {
	versions, err := r.Versions(ctx)
	if err != nil {
		return Version{}, err
	}
	for _, v := range slices.Backward(versions) {
		if v.Number == number || number == 0 && v.Event == Promoted && v.Number < r.Current.Number {
			return v.Version, nil
		}
	}
	if number == 0 {
		return Version{}, fmt.Errorf("%s: no promoted version is older than the current one, %d", r.location, r.Current.Number)
	}
	return Version{}, fmt.Errorf("%s: there is no version %d, or it was pruned", r.location, number)
}

// RollBack makes a version from [Registry.Find] current. It stays so until the data changes and a new version does as well.
func (r *Registry) RollBack(ctx context.Context, v Version) error {
	reason := fmt.Sprintf("version %d was made current by hand, in place of %d", v.Number, r.Current.Number)
	return r.commit(ctx, Entry{Event: RolledBack, Reason: reason, State: State{v, r.Latest, r.Seen}})
}

// Prune deletes every version but the current one, the keep newest, and the keep newest that were
// promoted, so that a string of rejections leaves something to roll back to. It returns their numbers.
func (r *Registry) Prune(ctx context.Context, keep int) (removed []int, err error) {
	if keep < 1 {
		return nil, errors.New("at least one version must be kept")
	}
	versions, err := r.Versions(ctx)
	if err != nil {
		return nil, err
	}
	kept, promoted := map[string]bool{}, 0
	for i, v := range slices.Backward(versions) {
		if v.Event == Promoted {
			promoted++
		}
		if v.Current || i >= len(versions)-keep || v.Event == Promoted && promoted <= keep {
			kept[v.Folder] = true
		} else {
			removed = append(removed, v.Number)
		}
	}
	slices.Reverse(removed)
	if len(removed) > 0 {
		// The entry comes first, so that nobody can roll back to a version that is half deleted.
		if err := r.commit(ctx, Entry{Event: Pruned, Reason: fmt.Sprint("keeping ", keep), Removed: removed, State: r.State}); err != nil {
			return nil, err
		}
	}
	// A folder with a later number may belong to a run that is still going.
	return removed, r.sweep(ctx, func(number int, folder string) bool { return number <= r.Latest.Number && !kept[folder] })
}
