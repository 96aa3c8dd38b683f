package store

import (
	"errors"
	"io/fs"
	"net/http"
	"strings"
	"testing"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/files/filestest"
)

func TestABucketIsAskedLittle(t *testing.T) {
	ctx, s, proxy := t.Context(), openAt(t, filestest.Bucket(t)), filestest.NewProxy(t)
	key, content := KeyOf("k"), make([]byte, 1000)
	costs := func(what string, requests, downloaded int, err error) {
		t.Helper()
		if got := proxy.Traffic(); err != nil || got.Requests != requests || got.Downloaded != downloaded {
			t.Errorf("%s: %+v, %v", what, got, err)
		}
	}
	costs("Put", 1, 0, s.Put(ctx, key, content))
	_, err := s.Get(ctx, key)
	costs("Get", 1, len(content)+sealSize, err)
	_, err = s.contains(ctx, key)
	costs("Contains", 1, 0, err)
	_, err = s.Trim(ctx, 1<<20)
	costs("Trim", 3, 0, err)

	// An object that another tool has copied in has no label and no time of use.
	filestest.Plant(t, locate(s, objectName(key)), string(content)+string(seal(key, content)))
	proxy.Traffic()
	found, err := s.contains(ctx, key)
	costs("Contains of a copy", 3, len(content)+sealSize, err)
	_, err = s.Get(ctx, key)
	costs("Get once it is marked", 1, len(content)+sealSize, err)
	if !found {
		t.Error("the copy was not found")
	}

	clip := filestest.Plant(t, s.location+"/clip.avi", "abc")
	first := fingerprint(t, s, clip)
	proxy.Traffic()
	again, err := s.Fingerprint(ctx, clip)
	costs("Fingerprint", 2, len(first)+sealSize, err)
	if again != first || fingerprint(t, s, filestest.Plant(t, clip, "xyz")) == first {
		t.Error("the fingerprint does not follow the content")
	}
}

func TestAnOutageIsNeitherAMissNorABadClip(t *testing.T) {
	ctx, bucket, proxy := t.Context(), filestest.Bucket(t), filestest.NewProxy(t)
	remote, local := openAt(t, bucket), openAt(t, t.TempDir())
	clip := filestest.Plant(t, bucket+"/clip.avi", "abc")
	proxy.Inject(filestest.Always(http.StatusServiceUnavailable))
	_, getErr := remote.Get(ctx, KeyOf("k"))
	_, containsErr := Contains(ctx, bucket, KeyOf("k"))
	_, holdErr := remote.Hold(ctx)
	_, trimErr := remote.Trim(ctx, 0)
	_, printErr := local.Fingerprint(ctx, clip)
	for i, err := range []error{getErr, containsErr, holdErr, trimErr, printErr, remote.Put(ctx, KeyOf("k"), nil)} {
		if _, blamesInput := errors.AsType[*fs.PathError](err); blamesInput || errors.Is(err, ErrMissing) || !errors.Is(err, files.ErrStorage) {
			t.Errorf("error %d is %v", i, err)
		}
	}
}

func TestAFingerprintIsTheSameEverywhere(t *testing.T) {
	filestest.Everywhere(t, func(t *testing.T, folder string) {
		s, frames := openAt(t, folder), files.Join(folder, "frames")
		for name, content := range map[string]string{"1.png": "abc", "10.png": "", ".hidden": "x", "sub/2.png": "y"} {
			filestest.Plant(t, files.Join(frames, name), content)
		}
		// The second is the output of: printf 'folder\n%s 1.png\0%s 10.png\0' HASH_OF_abc HASH_OF_NOTHING | sha256sum
		for location, want := range map[string]string{files.Join(frames, "1.png"): "ba7816bf8f01cfea", frames: "f4ef46563372a0e5"} {
			for range 2 {
				if got := fingerprint(t, s, location); !strings.HasPrefix(got, want) {
					t.Errorf("%s: got %s, want %s", location, got, want)
				}
			}
		}
		_, err := s.Fingerprint(t.Context(), files.Join(folder, "absent.avi"))
		if _, blamesInput := errors.AsType[*fs.PathError](err); !blamesInput {
			t.Errorf("an absent clip: %v", err)
		}
	})
}

func TestHoldAndTrimEverywhere(t *testing.T) {
	filestest.Everywhere(t, func(t *testing.T, folder string) {
		ctx, s := t.Context(), openAt(t, folder)
		theirs := filestest.Plant(t, locate(s, "objects/k/walk.mp4"), "theirs")
		release, err := s.Hold(ctx)
		must(t, err)
		for i := range 5 {
			must(t, s.Put(ctx, KeyOf("k", i), make([]byte, objectSize-sealSize)))
		}
		for _, step := range []struct{ limit, want int }{{0, 5}, {3*objectSize + 1, 3}, {0, 0}} {
			left, err := s.Trim(ctx, int64(step.limit))
			if counted, _ := s.Usage(ctx); err != nil || left != counted || left != (Usage{step.want, int64(step.want) * objectSize}) {
				t.Errorf("limit %d left %+v, counted %+v, %v", step.limit, left, counted, err)
			}
			release()
		}
		_, err = files.Stat(ctx, theirs)
		must(t, err)
	})
}
