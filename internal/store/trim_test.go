package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"example.com/kinema/internal/files/filestest"
)

const objectSize = 100

// fill puts objects 0 to count-1, a minute apart on the test's own clock.
func fill(t *testing.T, count int) *Store {
	s := openAt(t, t.TempDir())
	for i := range count {
		must(t, s.Put(t.Context(), KeyOf("k", i), make([]byte, objectSize-sealSize)))
		time.Sleep(time.Minute)
	}
	return s
}

func use(t *testing.T, s *Store, i int) {
	t.Helper()
	_, err := s.Get(t.Context(), KeyOf("k", i))
	must(t, err)
}

func trimLeaves(t *testing.T, s *Store, limit int64, want ...int) {
	t.Helper()
	left, err := s.Trim(t.Context(), limit)
	must(t, err)
	var got []int
	for i := range 10 {
		if _, err := s.medium.lastUse(t.Context(), objectName(KeyOf("k", i))); err == nil {
			got = append(got, i)
		}
	}
	usage, err := s.Usage(t.Context())
	must(t, err)
	if !slices.Equal(got, want) || left != usage || left != (Usage{len(want), int64(len(want)) * objectSize}) {
		t.Errorf("limit %d left %v (%+v, counted %+v), want %v", limit, got, left, usage, want)
	}
}

func TestTrimEvictsTheLeastRecentlyUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := fill(t, 4)
		use(t, s, 0)
		trimLeaves(t, s, 4*objectSize, 0, 1, 2, 3)
		trimLeaves(t, s, 3*objectSize-1, 0, 3)
		trimLeaves(t, s, 0)
	})
}

func TestTrimSparesRunningJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := fill(t, 3)
		releaseFirst, err := s.Hold(t.Context())
		must(t, err)
		use(t, s, 0)
		time.Sleep(3*holdLapse + time.Second)
		releaseSecond, err := s.Hold(t.Context())
		must(t, err)
		use(t, s, 1)
		trimLeaves(t, s, 0, 0, 1)
		releaseFirst()
		releaseFirst()
		trimLeaves(t, s, 0, 1)
		releaseSecond()
		trimLeaves(t, s, 0)
	})
}

func TestWhatADeadProcessLeftLapses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, temporary := fill(t, 1), temporaries.newName()
		must(t, s.medium.write(t.Context(), holds.newName(), []byte(time.Now().Format(time.RFC3339Nano))))
		must(t, s.medium.write(t.Context(), temporary))
		use(t, s, 0)
		trimLeaves(t, s, 0, 0)
		time.Sleep(holdLapse + time.Second)
		trimLeaves(t, s, 0)
		if _, err := s.medium.lastUse(t.Context(), temporary); err != nil {
			t.Error("a fresh temporary file was swept")
		}
		time.Sleep(temporaryLapse)
		trimLeaves(t, s, 0)
		if _, err := s.medium.lastUse(t.Context(), temporary); err == nil {
			t.Error("a stale temporary file was kept")
		}
	})
}

func TestTrimLeavesTheUsersFiles(t *testing.T) {
	s := fill(t, 0)
	must(t, s.Put(t.Context(), KeyOf("k", 0), nil))
	hex := strings.Repeat("a", 64)
	var theirs []string
	for _, name := range []string{
		"../walk.mp4", "../objects/k/" + hex, "notes.txt", "objects/k/" + hex, "objects/k/walk.mp4",
		"holds/notes.txt", "temporaries/draft.tmp",
	} {
		theirs = append(theirs, filestest.Plant(t, locate(s, name), "theirs"))
	}
	elsewhere := t.TempDir()
	theirs = append(theirs, filestest.Plant(t, filepath.Join(elsewhere, hex+".kinema-object"), "theirs"))
	if err := os.Symlink(elsewhere, locate(s, "objects/linked")); err != nil {
		t.Log("no links here:", err)
	}
	longAgo := time.Now().Add(-2 * temporaryLapse)
	for _, path := range theirs {
		must(t, os.Chtimes(path, longAgo, longAgo))
	}
	trimLeaves(t, s, 0)
	for _, path := range theirs {
		if _, err := os.Stat(path); err != nil {
			t.Error(err)
		}
	}
}
