package files_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/files/filestest"
)

// The tests in this file are the conformance suite: each runs on the disk, in a bucket, and in a bucket that often fails.

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func text(content string, result error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return errors.Join(err, result)
	}
}

func holds(t *testing.T, location, want string) {
	t.Helper()
	if got, err := files.Read(t.Context(), location); err != nil || string(got) != want {
		t.Errorf("%s holds %.40q, %v; want %.40q", location, got, err, want)
	}
}

func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	return data
}

// names lists a folder, with a slash after each subfolder.
func names(t *testing.T, folder string) (found []string) {
	t.Helper()
	children, err := files.List(t.Context(), folder)
	must(t, err)
	for _, child := range children {
		found = append(found, files.Base(child.Location)+map[bool]string{true: "/"}[child.Folder])
	}
	return found
}

func TestWhatIsWrittenIsRead(t *testing.T) {
	filestest.Everywhere(t, func(t *testing.T, folder string) {
		for _, name := range []string{"plain", "a b+c&d=e.csv", "100% #1.mp4", "%2F", "été 走る", "-o"} {
			for _, content := range []string{"first", "", string(noise(100_000))} {
				location := filestest.Plant(t, files.Join(folder, name), content)
				holds(t, location, content)
				info, err := files.Stat(t.Context(), location)
				if err != nil || info.Location != location || info.Size != int64(len(content)) || info.Folder || info.Modified.IsZero() {
					t.Errorf("%s: %+v, %v", name, info, err)
				}
			}
		}
	})
}

func TestAFailedWriteChangesNothing(t *testing.T) {
	filestest.Everywhere(t, func(t *testing.T, folder string) {
		location := filestest.Plant(t, files.Join(folder, "model"), "old")
		failure := &fs.PathError{Op: "read", Path: "source.avi", Err: fs.ErrPermission}
		if err := files.Write(t.Context(), location, text(strings.Repeat("half", 10_000), failure)); !errors.Is(err, failure) {
			t.Errorf("error is %v", err)
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if err := files.Write(cancelled, location, text("new", nil)); !errors.Is(err, context.Canceled) {
			t.Errorf("error is %v", err)
		}
		holds(t, location, "old")
		if left := names(t, folder); len(left) != 1 {
			t.Errorf("left %v", left)
		}
	})
}

func TestAbsenceIsAPathError(t *testing.T) {
	filestest.Everywhere(t, func(t *testing.T, folder string) {
		ctx, absent := t.Context(), files.Join(folder, "clip")
		filestest.Plant(t, absent+"2", "a longer name")
		_, statErr := files.Stat(ctx, absent)
		_, listErr := files.List(ctx, absent)
		_, openErr := files.Open(ctx, absent)
		_, readErr := files.Read(ctx, absent)
		for _, err := range []error{statErr, listErr, openErr, readErr} {
			if pathErr, ok := errors.AsType[*fs.PathError](err); !ok || pathErr.Path != absent || !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("error is %v", err)
			}
		}
	})
}

func TestListAndRemove(t *testing.T) {
	filestest.Everywhere(t, func(t *testing.T, folder string) {
		ctx := t.Context()
		for _, name := range []string{"run/model", "run/deep/report", "run.csv", "run2/model", ".hidden"} {
			filestest.Plant(t, files.Join(folder, name), name)
		}
		if got := names(t, folder); !slices.Equal(got, []string{".hidden", "run/", "run.csv", "run2/"}) {
			t.Errorf("listed %v", got)
		}
		if info, err := files.Stat(ctx, folder+"/run/"); err != nil || !info.Folder {
			t.Errorf("%+v, %v", info, err)
		}
		for range 2 {
			must(t, files.RemoveAll(ctx, files.Join(folder, "run")))
			must(t, files.Remove(ctx, files.Join(folder, ".hidden")))
		}
		if got := names(t, folder); !slices.Equal(got, []string{"run.csv", "run2/"}) {
			t.Errorf("left %v", got)
		}
	})
}

func TestExactlyOneCreatorWins(t *testing.T) {
	filestest.Everywhere(t, func(t *testing.T, folder string) {
		for round := range 10 {
			location := files.Join(folder, fmt.Sprint(round))
			var winners atomic.Int32
			must(t, files.Each(t.Context(), 4, func(ctx context.Context, i int) error {
				err := files.Create(ctx, location, []byte(fmt.Sprint(i)))
				if err == nil {
					winners.Add(1)
					holds(t, location, fmt.Sprint(i))
				} else if !errors.Is(err, fs.ErrExist) {
					return err
				}
				return nil
			}))
			if winners.Load() != 1 {
				t.Errorf("%d winners", winners.Load())
			}
		}
	})
}

func TestRangesMatchTheContent(t *testing.T) {
	filestest.Everywhere(t, func(t *testing.T, folder string) {
		random := rand.New(rand.NewPCG(1, 2))
		for _, size := range []int{1000, files.BlockSize + 1000} {
			content := noise(size)
			file, err := files.Open(t.Context(), filestest.Plant(t, files.Join(folder, "clip"), string(content)))
			must(t, err)
			for range 20 {
				part, start := make([]byte, 1+random.IntN(1500)), max(0, size-random.IntN(3000))
				want := content[start:min(size, start+len(part))]
				if n, err := file.ReadAt(part, int64(start)); !bytes.Equal(part[:n], want) || (n < len(part)) != errors.Is(err, io.EOF) {
					t.Fatalf("%d bytes at %d: got %d, %v", len(part), start, n, err)
				}
			}
			if whole, err := io.ReadAll(file); err != nil || !bytes.Equal(whole, content) || file.Size() != int64(size) {
				t.Errorf("read %d bytes of %d, %v", len(whole), file.Size(), err)
			}
			must(t, file.Close())
		}
	})
}

func TestStatAll(t *testing.T) {
	filestest.Everywhere(t, func(t *testing.T, folder string) {
		at := func(name string) string { return files.Join(folder, name) }
		for _, name := range []string{"a.mp4", "b.mp4", "frames/1.png", "frames/2.png", "frames/.DS_Store", "lone/c.mp4"} {
			filestest.Plant(t, at(name), "123")
		}
		wanted := []string{at("b.mp4"), at("a.mp4"), at("lone/c.mp4"), at("frames"), at("absent.mp4"), "s3://b/x"}
		infos, errs := files.StatAll(t.Context(), wanted)
		for i := range 3 {
			if want, _ := files.Stat(t.Context(), wanted[i]); errs[i] != nil || infos[i] != want {
				t.Errorf("got %+v, %v; want %+v", infos[i], errs[i], want)
			}
		}
		if !infos[3].Folder || infos[3].Size != 6 || !errors.Is(errs[4], fs.ErrNotExist) || errs[5] == nil {
			t.Errorf("got %+v, %v", infos[3:], errs[3:])
		}
		same, _ := files.StatAll(t.Context(), wanted[3:4])
		filestest.Plant(t, at("frames/2.png"), "1234")
		if changed, _ := files.StatAll(t.Context(), wanted); same[0] != infos[3] || changed[3].Version == infos[3].Version {
			t.Errorf("the folder was %+v, then %+v, then %+v", infos[3], same[0], changed[3])
		}
	})
}
