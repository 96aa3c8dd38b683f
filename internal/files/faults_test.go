package files_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"testing"
	"time"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/files/filestest"
)

// once gives a fault to the next request with this method.
func once(method string, fault filestest.Fault) func(*http.Request) filestest.Fault {
	return func(r *http.Request) (chosen filestest.Fault) {
		if r.Method == method {
			chosen, fault = fault, filestest.None
		}
		return chosen
	}
}

// everything returns the error of each operation on a location.
func everything(ctx context.Context, location string) map[string]error {
	errs := map[string]error{
		"Write": files.Write(ctx, location, text("x", nil)), "Create": files.Create(ctx, location, nil),
		"Remove": files.Remove(ctx, location), "RemoveAll": files.RemoveAll(ctx, location),
	}
	_, errs["Stat"] = files.Stat(ctx, location)
	_, errs["List"] = files.List(ctx, location)
	_, errs["Open"] = files.Open(ctx, location)
	_, errs["Read"] = files.Read(ctx, location)
	_, all := files.StatAll(ctx, []string{location, location + "2"})
	errs["StatAll"] = all[1]
	return errs
}

func blamesStorage(t *testing.T, what string, err error, want string) {
	t.Helper()
	_, blamesInput := errors.AsType[*fs.PathError](err)
	if !errors.Is(err, files.ErrStorage) || blamesInput || errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: %v; want %q", what, err, want)
	}
}

func TestEachFaultIsOvercome(t *testing.T) {
	bucket, proxy := filestest.Bucket(t), filestest.NewProxy(t)
	for _, fault := range []filestest.Fault{408, 429, 500, 503, filestest.Drop, filestest.DropReply, filestest.CutOff, filestest.Alter} {
		content := fmt.Sprint("the content for fault ", fault)
		proxy.Inject(once(http.MethodPost, fault))
		filestest.Plant(t, bucket+"/written", content)
		proxy.Inject(once(http.MethodGet, fault))
		holds(t, bucket+"/written", content)
		proxy.Inject(once(http.MethodPost, fault))
		must(t, files.Create(t.Context(), files.Join(bucket, content), []byte(content)))
		holds(t, files.Join(bucket, content), content)
		if traffic := proxy.Traffic(); traffic.Faults != 3 || traffic.Requests < 7 {
			t.Errorf("fault %d: %+v", fault, traffic)
		}
	}
}

func TestASilentConnectionIsGivenUp(t *testing.T) {
	bucket, proxy := filestest.Bucket(t), filestest.NewProxy(t)
	defer func(before time.Duration) { *files.StallTime = before }(*files.StallTime)
	*files.StallTime = 300 * time.Millisecond
	proxy.Inject(once(http.MethodPost, filestest.Stall))
	filestest.Plant(t, bucket+"/clip", "content")
	proxy.Inject(once(http.MethodGet, filestest.Stall))
	holds(t, bucket+"/clip", "content")
}

func TestAFailureOfStorageIsNoAbsence(t *testing.T) {
	bucket, proxy := filestest.Bucket(t), filestest.NewProxy(t)
	for fault, want := range map[filestest.Fault]string{
		503: "again later (503", filestest.Drop: "again later", 401: "gcloud auth", 403: "roles/storage", 400: "refused the request",
	} {
		proxy.Inject(filestest.Always(fault))
		for operation, err := range everything(t.Context(), bucket+"/clip") {
			blamesStorage(t, operation, err, want)
		}
	}
	proxy.Inject(filestest.Always(filestest.None))
	for operation, err := range everything(t.Context(), "gs://mistyped/clip") {
		blamesStorage(t, operation, err, "no bucket gs://mistyped")
	}
}

func TestAnInterruptEndsTheRetries(t *testing.T) {
	bucket, proxy := filestest.Bucket(t), filestest.NewProxy(t)
	ctx, interrupt := context.WithCancel(t.Context())
	proxy.Inject(func(*http.Request) filestest.Fault {
		interrupt()
		return http.StatusServiceUnavailable
	})
	if _, err := files.Read(ctx, bucket+"/clip"); !errors.Is(err, context.Canceled) || proxy.Traffic().Requests != 1 {
		t.Errorf("error is %v", err)
	}
}

func TestALargeObjectIsReadInPartAndChecked(t *testing.T) {
	bucket, proxy := filestest.Bucket(t), filestest.NewProxy(t)
	location := filestest.Plant(t, bucket+"/recording", string(noise(files.BlockSize+100)))
	open := func() files.File {
		file, err := files.Open(t.Context(), location)
		must(t, err)
		return file
	}
	_, err := open().ReadAt(make([]byte, 10), files.BlockSize)
	if got := proxy.Traffic().Downloaded; err != nil || got != 100 {
		t.Errorf("downloaded %d bytes, %v", got, err)
	}

	altered, replaced := open(), open()
	proxy.Inject(once(http.MethodGet, filestest.Alter))
	_, err = io.Copy(io.Discard, altered)
	blamesStorage(t, "altered", err, "damaged")
	filestest.Plant(t, location, "another generation")
	_, err = io.Copy(io.Discard, replaced)
	blamesStorage(t, "replaced", err, "replaced or deleted")

	_, err = files.With(t.Context(), filestest.Plant(t, location, string(noise(files.BlockSize+1))), func(file files.File) (int, error) {
		proxy.Inject(filestest.Always(http.StatusServiceUnavailable))
		n, _ := file.Read(make([]byte, 1))
		return n, errors.New("not a table")
	})
	blamesStorage(t, "a reader that rewords its error", err, "again later")
}

func TestManyObjectsTakeFewRequests(t *testing.T) {
	bucket := filestest.Bucket(t)
	locations := make([]string, 1100)
	for i := range locations {
		locations[i] = fmt.Sprintf("%s/walk/%04d.mp4", bucket, i)
		must(t, files.Create(t.Context(), locations[i], nil))
	}
	filestest.Plant(t, bucket+"/walk/more/clip.mp4", "")
	proxy := filestest.NewProxy(t)
	infos, errs := files.StatAll(t.Context(), locations)
	if requests := proxy.Traffic().Requests; errors.Join(errs...) != nil || requests != 2 || infos[1099].Location != locations[1099] {
		t.Errorf("%d requests, %.200v", requests, errors.Join(errs...))
	}
	proxy.Inject(filestest.Flaky(3, 0.5))
	if listed := names(t, bucket+"/walk"); len(listed) != 1101 || listed[1100] != "more/" {
		t.Errorf("listed %d", len(listed))
	}
}
