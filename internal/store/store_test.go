package store

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/files/filestest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func openAt(t *testing.T, location string) *Store {
	t.Helper()
	s, err := Open(t.Context(), location)
	must(t, err)
	return s
}

// locate returns where one of the store's files lies.
func locate(s *Store, name string) string { return files.Join(s.location, "kinema-store-1", name) }

func TestKeys(t *testing.T) {
	// The output of: printf '"a"\n1\n' | sha256sum
	if got, want := KeyOf("flow", "a", 1), Key("flow/5d5e06e867c8da8497b14e4649f65792cf92cc93c0825702088159cd37a9dd5c"); got != want {
		t.Errorf("key is %s, want %s", got, want)
	}
	if KeyOf("k", 1, 23) == KeyOf("k", 12, 3) {
		t.Error("the boundary between inputs does not count")
	}
	s := openAt(t, t.TempDir())
	for _, key := range []Key{"", "flow", "flow/12", KeyOf(".."), KeyOf("a/b"), KeyOf(""), KeyOf("a") + "\n"} {
		_, getErr := s.Get(t.Context(), key)
		for _, err := range []error{getErr, s.Put(t.Context(), key, nil), s.remove(t.Context(), key)} {
			if err == nil || !strings.Contains(err.Error(), "not a cache key") {
				t.Errorf("key %q: %v", key, err)
			}
		}
	}
}

func TestOpenAndReadingWriteNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, location := range []string{"gs://", "gs:/bucket", "s3://bucket"} {
		if _, err := Open(t.Context(), location); err == nil || !strings.Contains(err.Error(), location) {
			t.Errorf("Open(%q): %v", location, err)
		}
	}
	s := openAt(t, "cache")
	if !filepath.IsAbs(s.Location()) {
		t.Errorf("location %s is relative", s.Location())
	}
	if _, err := s.Get(t.Context(), KeyOf("k")); !errors.Is(err, ErrMissing) {
		t.Errorf("Get: %v", err)
	}
	_, err := s.Trim(t.Context(), 0)
	must(t, err)
	if made, _ := os.ReadDir("."); len(made) > 0 {
		t.Errorf("made %v", made)
	}
}

func TestPutGetDelete(t *testing.T) { filestest.Everywhere(t, testPutGetDelete) }

func testPutGetDelete(t *testing.T, folder string) {
	ctx, s, key := t.Context(), openAt(t, folder), KeyOf("k")
	for _, want := range []string{"first", "", "third"} {
		must(t, s.Put(ctx, key, []byte(want)))
		if got, err := s.Get(ctx, key); err != nil || string(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	must(t, s.remove(ctx, key))
	must(t, s.remove(ctx, key))
	if _, err := s.Get(ctx, key); !errors.Is(err, ErrMissing) {
		t.Errorf("after Delete: %v", err)
	}
	cancelled, cancel := context.WithCancel(ctx)
	cancel()
	if err := s.Put(cancelled, key, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled Put: %v", err)
	}
}

func TestEveryDamageIsAMiss(t *testing.T) { filestest.Everywhere(t, testEveryDamageIsAMiss) }

func testEveryDamageIsAMiss(t *testing.T, folder string) {
	s, key := openAt(t, folder), KeyOf("k")
	must(t, s.Put(t.Context(), key, []byte("some features")))
	whole, _, err := s.medium.read(t.Context(), objectName(key))
	must(t, err)
	check := func(key Key, content []byte) {
		filestest.Plant(t, locate(s, objectName(key)), string(content))
		if _, err := s.Get(t.Context(), key); !errors.Is(err, ErrMissing) {
			t.Errorf("content %q: %v", content, err)
		}
		if found, err := Contains(t.Context(), folder, key); found || err != nil {
			t.Errorf("content %q: Contains is %v, %v", content, found, err)
		}
	}
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 1
		check(key, flipped)
		check(key, whole[:i])
		check(key, make([]byte, i))
	}
	check(KeyOf("k", "another"), whole)
}

func TestReadersSeeWholeObjects(t *testing.T) {
	s, key := openAt(t, t.TempDir()), KeyOf("k")
	want := bytes.Repeat([]byte("kinema"), 10_000)
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for range 20 {
				putErr := s.Put(t.Context(), key, want)
				if got, err := s.Get(t.Context(), key); putErr != nil || !bytes.Equal(got, want) {
					t.Errorf("Put: %v; Get: %d bytes, %v", putErr, len(got), err)
				}
			}
		})
	}
	writers.Wait()
	if left, _ := s.medium.list(t.Context(), temporaries); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestAFaultOfTheStoreNamesItAndIsNoPathError(t *testing.T) {
	location := filestest.Plant(t, filepath.Join(t.TempDir(), "a-file"), "")
	s := openAt(t, location)
	_, holdErr := s.Hold(t.Context())
	_, printErr := s.Fingerprint(t.Context(), settle(t, location))
	for _, err := range []error{holdErr, printErr, s.Put(t.Context(), KeyOf("k"), nil)} {
		_, blamesInput := errors.AsType[*fs.PathError](err)
		if err == nil || blamesInput || !strings.HasPrefix(err.Error(), "cache "+location+": cannot ") {
			t.Errorf("error is %v", err)
		}
	}
}
