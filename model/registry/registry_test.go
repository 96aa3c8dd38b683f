package registry_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/files/filestest"
	"example.com/kinema/model/registry"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func put(ctx context.Context, location, text string) {
	check(files.MakeFolder(ctx, files.Dir(location)))
	check(files.Write(ctx, location, func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return err
	}))
}

// add makes a version whose folder holds its own name.
func add(ctx context.Context, r *registry.Registry, event registry.Event) error {
	v := r.Next()
	put(ctx, files.Join(r.Folder(v), "name"), v.Folder)
	return r.Add(ctx, v, event, "a reason", registry.Digests{})
}

func Example() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", ""))
	defer func() { _ = os.RemoveAll(dir) }()

	r, release, _ := registry.Lease(ctx, dir)
	defer release()
	for _, event := range []registry.Event{registry.Promoted, registry.Rejected, registry.Promoted} {
		_ = r.Add(ctx, r.Next(), event, "", registry.Digests{})
	}
	earlier, _ := r.Find(ctx, 0)
	err := r.RollBack(ctx, earlier)
	fmt.Println(r.Current.Number, r.Latest.Number, err)
	// Output: 1 3 <nil>
}

// TestRivalsCannotCorruptIt has writers ignore the lease, as those whose leases have lapsed would.
func TestRivalsCannotCorruptIt(t *testing.T) {
	filestest.Everywhere(t, func(t *testing.T, location string) {
		ctx := t.Context()
		check(add(ctx, must(registry.Open(ctx, location)), registry.Promoted))
		for round := range uint64(12) {
			random := rand.New(rand.NewPCG(round, 0))
			var rivals sync.WaitGroup
			opened := must(registry.Open(ctx, location))
			for range 3 {
				r, act := new(*opened), random.IntN(5)
				rivals.Go(func() {
					var err error
					switch v, none := r.Find(ctx, 0); {
					case act == 0:
						_, err = r.Prune(ctx, 1)
					case act == 1 && none == nil:
						err = r.RollBack(ctx, v)
					default:
						v := r.Next()
						// The winner may sweep this folder away while it is written.
						if files.MakeFolder(ctx, r.Folder(v)) == nil && files.Create(ctx, files.Join(r.Folder(v), "name"), []byte(v.Folder)) == nil {
							err = r.Add(ctx, v, []registry.Event{registry.Promoted, registry.Rejected}[act/4], "", registry.Digests{})
						}
					}
					if err != nil && !errors.Is(err, registry.ErrBusy) {
						t.Log(err)
					}
				})
			}
			rivals.Wait()
			r := must(registry.Open(ctx, location))
			versions := must(r.Versions(ctx))
			for i, v := range versions {
				if name, err := files.Read(ctx, files.Join(r.Folder(v.Version), "name")); string(name) != v.Folder || i > 0 && v.Number <= versions[i-1].Number {
					t.Fatalf("round %d: version %d of %+v: %v", round, v.Number, versions, err)
				}
			}
			if !slices.ContainsFunc(versions, func(v registry.Listed) bool { return v.Current }) {
				t.Fatalf("round %d: nothing is current in %+v", round, versions)
			}
		}
		if latest := must(registry.Open(ctx, location)).Latest.Number; latest < 4 || latest > 13 {
			t.Errorf("12 rounds, each with one winner, led to version %d", latest)
		}
	})
}

func TestPruneLeavesSomethingToRollBackTo(t *testing.T) {
	ctx, dir := t.Context(), t.TempDir()
	r := must(registry.Open(ctx, dir))
	dead, mine := files.Join(r.Folder(r.Next()), "name"), files.Join(dir, "versions", "000001-notes", "name")
	put(ctx, dead, "")
	put(ctx, mine, "")
	for _, promoted := range "yyynnn" {
		check(add(ctx, r, map[rune]registry.Event{'y': registry.Promoted, 'n': registry.Rejected}[promoted]))
	}
	if removed := must(r.Prune(ctx, 2)); !slices.Equal(removed, []int{1, 4}) || must(r.Find(ctx, 0)).Number != 2 {
		t.Errorf("removed %v", removed)
	}
	if _, err := r.Find(ctx, 4); err == nil {
		t.Error("a pruned version was found")
	}
	if _, err := os.Stat(dead); !errors.Is(err, fs.ErrNotExist) || len(must(os.ReadDir(dir+"/versions"))) != 5 {
		t.Errorf("a dead run's folder: %v", err)
	}
	must(os.Stat(mine))
}

func TestRollBackSkipsWhatWasRolledBackFrom(t *testing.T) {
	ctx := t.Context()
	r := must(registry.Open(ctx, t.TempDir()))
	check(add(ctx, r, registry.Promoted))
	for range 2 {
		check(add(ctx, r, registry.Promoted))
		must(r.Prune(ctx, 1))
		if check(r.RollBack(ctx, must(r.Find(ctx, 0)))); r.Current.Number != 1 {
			t.Errorf("version %d is current", r.Current.Number)
		}
	}
}

func TestLease(t *testing.T) {
	ended := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$")
	check(ended.Run())
	host := must(os.Hostname())
	filestest.Everywhere(t, func(t *testing.T, location string) {
		ctx := t.Context()
		_, release, err := registry.Lease(ctx, location)
		check(err)
		if _, _, err := registry.Lease(ctx, location); !errors.Is(err, registry.ErrBusy) {
			t.Errorf("a second lease: %v", err)
		}
		release()
		for i, c := range []struct {
			host    string
			process int
			age     time.Duration
			busy    bool
		}{
			{"elsewhere", ended.Process.Pid, time.Minute, true},
			{"elsewhere", 1, 3 * time.Minute, false},
			{"elsewhere", 1, -time.Hour, false},
			{host, ended.Process.Pid, 0, false},
			{host, os.Getpid(), 0, true},
		} {
			put(ctx, files.Join(location, "leases", fmt.Sprintf("%06d.kinema.json", 10*i+10)),
				fmt.Sprintf(`{"host": %q, "process": %d, "renewed": %q}`, c.host, c.process, time.Now().Add(-c.age).Format(time.RFC3339)))
			_, release, err := registry.Lease(ctx, location)
			if errors.Is(err, registry.ErrBusy) != c.busy {
				t.Errorf("%+v: %v", c, err)
			}
			if err == nil {
				release()
			}
		}
	})
}

func TestForeignEntriesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"format": 2}`:      "newer version",
		`{"format": 1, "cur`: "damaged",
		`{"format": 1, "current": {"folder": "../../x"}, "latest": {"folder": "000001-AAAAAAAA"}}`: "damaged",
	} {
		dir := t.TempDir()
		put(t.Context(), dir+"/history/000001.kinema.json", text)
		if _, err := registry.Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}
