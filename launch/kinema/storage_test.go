package main

import (
	"bytes"
	"net/http"
	"strings"
	"testing"

	"example.com/kinema/features/synth"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/files/filestest"
	"example.com/kinema/internal/npy"
)

func sameBytes(t *testing.T, a, b string) {
	t.Helper()
	first, firstErr := files.Read(t.Context(), a)
	second, secondErr := files.Read(t.Context(), b)
	if firstErr != nil || secondErr != nil || !bytes.Equal(first, second) {
		t.Errorf("%s and %s differ: %d bytes, %v; %d bytes, %v", a, b, len(first), firstErr, len(second), secondErr)
	}
}

// spoil cuts off or alters every object of a cache, and returns their number.
func spoil(t *testing.T, cache string) (spoilt int) {
	t.Helper()
	err := files.Object(cache).Walk(t.Context(), func(object files.Cached) error {
		data, err := files.Read(t.Context(), object.Location)
		if err != nil {
			return err
		}
		if spoilt++; spoilt%2 == 0 {
			data = data[:len(data)/2]
		} else {
			data[len(data)/2] ^= 1
		}
		filestest.Plant(t, object.Location, string(data))
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return spoilt
}

func TestClipsInAFailingBucket(t *testing.T) {
	t.Chdir(t.TempDir())
	manifest := "path,label,split\n"
	for _, action := range []string{"walk", "wave"} {
		for person, split := range []string{"train", "train", "test"} {
			name := action + "/" + string(rune('a'+person)) + ".mp4"
			manifest += name + "," + action + "," + split + "\n"
			clip := synth.Clip{Action: action, Person: person + 1, Seconds: 1}
			if err := clip.Save(t.Context(), filestest.Plant(t, "data/"+name, "")); err != nil {
				t.Fatal(err)
			}
		}
	}
	write(t, "data/clips.csv", manifest)
	bucket, proxy := filestest.Bucket(t), filestest.NewProxy(t)
	filestest.Upload(t, "data", bucket+"/data")
	// In a call, @ stands for the bucket.
	remote := func(call string, code int, texts ...string) string {
		t.Helper()
		return kinema(t, strings.ReplaceAll(call+" --cache @/cache", "@", bucket), code, texts...)
	}
	flaky := filestest.Flaky(1, 0.2)
	proxy.Inject(flaky)

	for name, flags := range map[string]string{"parts": "--method mmhcrf --parts 3", "kernel": "--method pska --encoding words"} {
		kinema(t, "train data/clips.csv --out "+name+" "+flags, exitDone)
		remote("train @/data/clips.csv --out @/"+name+" "+flags, exitDone)
		sameBytes(t, name+"/model.kinema", bucket+"/"+name+"/model.kinema")
	}
	if traffic := proxy.Traffic(); traffic.Faults < 50 {
		t.Errorf("too few faults to show anything: %+v", traffic)
	}
	here, there := kinema(t, "predict parts data/walk", exitDone), remote("predict @/parts @/data/walk", exitDone)
	if strings.ReplaceAll(there, bucket+"/", "") != strings.ReplaceAll(here, `\`, "/") {
		t.Errorf("predictions differ:\n%s\n%s", here, there)
	}
	kinema(t, "extract figure data/walk/a.mp4 --out boxes.npy", exitDone)
	remote("extract figure @/data/walk/a.mp4 --out @/boxes.npy", exitDone)
	sameBytes(t, "boxes.npy", bucket+"/boxes.npy")
	remote("predict @/parts @/data/gone.mp4", exitFailed, "gone.mp4: no such file", "1 of 1")

	const again = "train @/data/clips.csv --out @/parts --method mmhcrf --parts 3 --force"
	remote(again, exitDone, " 0 extracted")
	if spoil(t, bucket+"/cache") == 0 {
		t.Error("the cache is empty")
	}
	remote(again, exitDone, " 6 extracted")
	sameBytes(t, "parts/model.kinema", bucket+"/parts/model.kinema")

	// While one clip cannot be had, nothing is trained without it.
	proxy.Inject(func(r *http.Request) filestest.Fault {
		if strings.HasSuffix(r.URL.Path, "wave/b.mp4") {
			return http.StatusServiceUnavailable
		}
		return filestest.None
	})
	remote(again, exitFailed, "run the command again later")
	if out := remote("predict @/parts @/data/wave/b.mp4", exitFailed, "run the command again later"); strings.Contains(out, "b.mp4") {
		t.Errorf("the outage became a row: %s", out)
	}
	sameBytes(t, "parts/model.kinema", bucket+"/parts/model.kinema")

	proxy.Inject(flaky)
	if out := kinema(t, "cache clear --cache "+bucket+"/cache", exitDone); !strings.Contains(out, "holds 0 objects") {
		t.Errorf("after clearing: %s", out)
	}
}

func TestTablesAndArraysInABucket(t *testing.T) {
	t.Chdir(t.TempDir())
	bucket := filestest.Bucket(t)
	filestest.NewProxy(t).Inject(filestest.Flaky(2, 0.2))
	var x bytes.Buffer
	_ = npy.Write(&x, []float32{0, 1, 3, 5}, 2, 2)
	for _, folder := range []string{".", bucket} {
		at := func(call string) string { return strings.ReplaceAll(call, "@", folder) }
		filestest.Plant(t, at("@/rows.csv"), "a,b,label\n1,9,x\n2,8,x\n1,7,x\n8,0,y\n9,1,y\n7,2,y\n")
		filestest.Plant(t, at("@/settings.yaml"), "gamma: 0.5\ncost: 3\n")
		filestest.Plant(t, at("@/x.npy"), x.String())
		kinema(t, at("train @/rows.csv --config @/settings.yaml --out @/run --cache @/store"), exitDone, "γ = 0.5, C = 3")
		if out := kinema(t, at("predict @/run @/rows.csv @/gone.csv"), exitFailed, "1 of 7"); !strings.Contains(out, at("@/rows.csv:7,y,")) {
			t.Errorf("predicted %s", out)
		}
		kinema(t, at("kernel @/x.npy --distance l1 --out @/k.npy"), exitDone)
		kinema(t, at("kernel @/x.npy --distance l1 --out @/x.npy"), exitFailed, "would be overwritten")
	}
	sameBytes(t, "run/model.kinema", bucket+"/run/model.kinema")
	sameBytes(t, "k.npy", bucket+"/k.npy")
	for _, c := range []struct {
		flags   string
		emptied bool
	}{{"", false}, {" --cache-limit 1B", true}} {
		kinema(t, "kernel x.npy --distance l2 --out k.npy --cache "+bucket+"/store"+c.flags, exitDone)
		if out := kinema(t, "cache --cache "+bucket+"/store", exitDone); strings.Contains(out, "holds 0 objects") != c.emptied {
			t.Errorf("with%s: %s", c.flags, out)
		}
	}
	for call, text := range map[string]string{
		"predict run gs://mistyped/rows.csv":        "no bucket gs://mistyped",
		"train rows.csv --out gs://mistyped/run":    "no bucket gs://mistyped",
		"train gs:/kinema-test/rows.csv --out new":  "as gs://bucket/name",
		"train rows.csv --out new --cache s3://b/c": "not supported",
		"predict " + bucket + "/none rows.csv":      "there is no model here",
		"demo --out " + bucket:                      "is not empty",
	} {
		kinema(t, call, exitFailed, text)
	}
}
