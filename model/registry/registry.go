// Package registry keeps the versions of a model at one location, and says which is current.
//
// A registry changes only by gaining an entry in its history, and an entry is made only if its number is still
// free. Readers therefore need no lock, two writers cannot both build on the same state, and a writer that dies
// leaves the registry as it was. docs/retraining.md describes the files.
package registry

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"time"

	"example.com/kinema/internal/files"
)

// format is the version of the layout.
const format = 1

const (
	historyFolder  = "history"
	versionsFolder = "versions"
)

// ErrBusy means that another run is changing the registry, or has changed it since it was opened.
var ErrBusy = errors.New("another run is changing the registry")

// Event is what an entry records.
type Event string

// The events.
const (
	// Promoted and Rejected each add a version. A rejected one is kept, and is not current.
	Promoted Event = "promoted"
	Rejected Event = "rejected"
	// Unchanged records that files were touched or moved, to no effect.
	Unchanged  Event = "unchanged"
	RolledBack Event = "rolled back"
	Pruned     Event = "pruned"
)

// Entry is one step in a registry's history.
type Entry struct {
	Format int       `json:"format"`
	Time   time.Time `json:"time"`
	Event  Event     `json:"event"`
	Reason string    `json:"reason"`
	// Removed lists the versions that were pruned.
	Removed []int `json:"removed,omitempty"`
	State
}

// State is a registry as an entry leaves it.
type State struct {
	// Current is the version that predicts, and Latest the last that was trained. Both are zero in an empty registry.
	Current Version `json:"current"`
	Latest  Version `json:"latest"`
	// Seen identifies the data and settings of the last run that finished.
	Seen Digests `json:"seen"`
}

// Digests identify data together with the settings to train on it.
type Digests struct {
	// Stamps covers the files' names, sizes and times, and Content what they hold.
	Stamps  string `json:"stamps"`
	Content string `json:"content"`
}

// Version is one trained model.
type Version struct {
	// Number counts from 1. Parent is the version that was current when it was trained, or 0.
	Number int `json:"number"`
	Parent int `json:"parent,omitempty"`
	// Folder is the name of its run's folder, which [Registry.Folder] completes.
	Folder string `json:"folder"`
	// Rows counts the usable rows, trained on or held out.
	Rows int `json:"rows"`
	// Accuracy is on the whole hold-out, if there was one.
	Accuracy *float64 `json:"accuracy,omitempty"`
}

// folderForm ends in a random part, so that two runs never write to one folder.
var folderForm = regexp.MustCompile(`^(\d{6,})-[A-Z2-7]{8}$`)

// Registry is a registry as it was when it was opened, with the changes made through it since.
type Registry struct {
	State
	location string
	entries  int
}

// Open reads the state of the registry at a location. Where there is none, the registry is empty. It writes nothing.
func Open(ctx context.Context, location string) (*Registry, error) {
	r := &Registry{location: location}
	numbers, err := numbered(ctx, files.Join(location, historyFolder))
	if err != nil || len(numbers) == 0 {
		return r, err
	}
	r.entries = slices.Max(numbers)
	last, err := r.entry(ctx, r.entries)
	r.State = last.State
	return r, err
}

// Folder returns the location of a version's run: its model, figures and report.
func (r *Registry) Folder(v Version) string { return files.Join(r.location, versionsFolder, v.Folder) }

// Next returns a version to write the next model to. It counts only once it is given to [Registry.Add].
func (r *Registry) Next() Version {
	n := r.Latest.Number + 1
	return Version{Number: n, Parent: r.Current.Number, Folder: fmt.Sprintf("%06d-%.8s", n, rand.Text())}
}

// Add records a version from [Registry.Next], whose folder is whole, as [Promoted] or [Rejected].
func (r *Registry) Add(ctx context.Context, v Version, event Event, reason string, seen Digests) error {
	e := Entry{Event: event, Reason: reason, State: State{Current: r.Current, Latest: v, Seen: seen}}
	if event == Promoted {
		e.Current = v
	}
	if err := r.commit(ctx, e); err != nil {
		return err
	}
	// Runs that died left folders of this number. They do no harm, and Prune tries again.
	_ = r.sweep(ctx, func(number int, folder string) bool { return number == v.Number && folder != v.Folder })
	return nil
}

// Confirm records that data with new stamps needs no new version.
func (r *Registry) Confirm(ctx context.Context, reason string, seen Digests) error {
	if seen == r.Seen {
		return nil
	}
	return r.commit(ctx, Entry{Event: Unchanged, Reason: reason, State: State{r.Current, r.Latest, seen}})
}

func (r *Registry) commit(ctx context.Context, e Entry) error {
	e.Format, e.Time = format, time.Now().UTC().Truncate(time.Second)
	text, err := json.MarshalIndent(e, "", "  ")
	if err != nil {
		return err
	}
	if err := r.create(ctx, historyFolder, r.entries+1, text); err != nil {
		return err
	}
	r.State, r.entries = e.State, r.entries+1
	return nil
}

// create makes a numbered file, unless another run has taken the number.
func (r *Registry) create(ctx context.Context, folder string, number int, data []byte) error {
	if err := files.MakeFolder(ctx, files.Join(r.location, folder)); err != nil {
		return err
	}
	err := files.Create(ctx, r.file(folder, number), data)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s: %w", r.location, ErrBusy)
	}
	return err
}

func (r *Registry) entry(ctx context.Context, number int) (e Entry, err error) {
	location := r.file(historyFolder, number)
	text, err := files.Read(ctx, location)
	if err != nil {
		return e, err
	}
	if e, err = parseEntry(text); err != nil {
		return Entry{}, fmt.Errorf("%s: %w", location, err)
	}
	return e, nil
}

func parseEntry(text []byte) (e Entry, err error) {
	err = json.Unmarshal(text, &e)
	switch {
	case e.Format > format:
		return e, errors.New("a newer version of Kinema wrote this registry; upgrade to use it")
	case err != nil || e.Format < 1 || !folderForm.MatchString(e.Current.Folder) || !folderForm.MatchString(e.Latest.Folder):
		return e, errors.New("the entry is damaged; if it is the last, delete it to go back to the one before")
	}
	return e, nil
}

// sweep deletes the versions' folders that are unwanted.
func (r *Registry) sweep(ctx context.Context, unwanted func(number int, folder string) bool) error {
	folders, err := children(ctx, files.Join(r.location, versionsFolder), folderForm)
	for name, number := range folders {
		if unwanted(number, name) {
			err = errors.Join(err, files.RemoveAll(ctx, r.Folder(Version{Folder: name})))
		}
	}
	return err
}

var fileForm = regexp.MustCompile(`^(\d{6,})\.kinema\.json$`)

func (r *Registry) file(folder string, number int) string {
	return files.Join(r.location, folder, fmt.Sprintf("%06d.kinema.json", number))
}

// numbered returns the numbers of a folder's files, in order.
func numbered(ctx context.Context, folder string) (numbers []int, err error) {
	found, err := children(ctx, folder, fileForm)
	for _, number := range found {
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	return numbers, err
}

// children returns the names of this form in a folder, which may be absent, each with the number in it.
func children(ctx context.Context, folder string, form *regexp.Regexp) (map[string]int, error) {
	list, err := files.List(ctx, folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	found := map[string]int{}
	for _, child := range list {
		if match := form.FindStringSubmatch(files.Base(child.Location)); match != nil {
			found[match[0]], _ = strconv.Atoi(match[1])
		}
	}
	return found, err
}
