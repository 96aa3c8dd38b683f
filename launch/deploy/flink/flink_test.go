package flink_test

import (
	"bytes"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/kinema/features/synth"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/files/filestest"
	"example.com/kinema/internal/flinktest"
	"example.com/kinema/model"
)

// call is one run of the command.
type call struct {
	*exec.Cmd
	out, log bytes.Buffer
}

func start(t *testing.T, args ...string) *call {
	t.Helper()
	c := &call{Cmd: exec.CommandContext(t.Context(), os.Getenv("KINEMA_BINARY"), args...)}
	c.Stdout, c.Stderr = &c.out, &c.log
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	return c
}

func (c *call) expect(t *testing.T, code int) *call {
	t.Helper()
	if _ = c.Wait(); c.ProcessState.ExitCode() != code {
		t.Fatalf("%s: %v, want exit %d\n%s", c.Cmd, c.ProcessState, code, &c.log)
	}
	return c
}

// eventually waits for something that takes seconds. Its limit only keeps a failure from hanging.
func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for limit := time.Now().Add(3 * time.Minute); !happened(); time.Sleep(time.Second / 4) {
		if time.Now().After(limit) {
			t.Fatal("still waiting until", what)
		}
	}
}

// onUploads gives a fault to every upload of one kind of object, until the test ends.
func onUploads(t *testing.T, proxy *filestest.Proxy, kind string, fault func() filestest.Fault) {
	proxy.Inject(func(r *http.Request) filestest.Fault {
		if flinktest.Uploads(r, "/objects/"+kind+"/") {
			return fault()
		}
		return filestest.None
	})
	t.Cleanup(func() { proxy.Inject(filestest.Always(filestest.None)) })
}

func TestFlink(t *testing.T) {
	if os.Getenv("KINEMA_BINARY") == "" {
		t.Skip("'make test-flink' runs this")
	}
	bucket, local := filestest.Bucket(t), t.TempDir()
	proxy := filestest.NewProxy(t)
	clips, err := synth.WriteSet(t.Context(), filepath.Join(local, "clips"), 3, 1)
	if err != nil {
		t.Fatal(err)
	}
	data := files.Join(filestest.Upload(t, filepath.Dir(clips), bucket+"/clips"), filepath.Base(clips))
	cluster := flinktest.Start(t, "./cluster")

	// train starts from an empty cache in the bucket. The run's folder is named after the test and the runner.
	folder := func(t *testing.T, runner string) string { return files.Join(bucket, t.Name(), runner) }
	train := func(t *testing.T, runner, flags string) *call {
		return start(t, slices.Concat([]string{"train", data, "--out", folder(t, runner) + "/run", "--cache", folder(t, runner) + "/cache",
			"--runner", runner, "--endpoint", cluster.Endpoint}, strings.Fields(flags))...)
	}
	compare := func(t *testing.T, prism, flink *call) {
		t.Helper()
		var models [2][]byte
		for i, runner := range []string{"prism", "flink"} {
			if models[i], err = files.Read(t.Context(), files.Join(folder(t, runner), "run", model.FileName)); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(models[0], models[1]) {
			t.Error("the models differ")
		}
		if want := strings.ReplaceAll(prism.out.String(), "/prism/", "/flink/"); flink.out.String() != want {
			t.Errorf("Flink's scores:\n%s\nprism's:\n%s", &flink.out, want)
		}
	}

	t.Run("the job server listens on one address only", func(t *testing.T) {
		// The other address is loopback too, and stands in for the machine's public ones.
		if socket, err := net.Dial("tcp", strings.Replace(cluster.Endpoint, "127.0.0.1", "127.0.0.2", 1)); err == nil {
			_ = socket.Close()
			t.Error("it answered")
		}
	})

	t.Run("kernel family", func(t *testing.T) {
		const flags = "--method pska --adaptation margin --distance l1 --gamma 0.1 --cost 8 --lambda 0.1 --rounds-per-job 5"
		compare(t, train(t, "prism", flags).expect(t, 0), train(t, "flink", flags).expect(t, 0))
		eventually(t, "the workers have ended", func() bool { return len(cluster.Workers()) == 0 })
		a, b := cluster.WorkerSeconds(flinktest.TaskManagers[0]), cluster.WorkerSeconds(flinktest.TaskManagers[1])
		if t.Logf("the TaskManagers' workers used %.1f s and %.1f s", a, b); min(a, b) < 0.1*(a+b) || a+b == 0 {
			t.Error("one TaskManager did almost nothing")
		}
	})

	t.Run("part family with workers killed between rounds", func(t *testing.T) {
		prism, checkpoints := train(t, "prism", "--method mmhcrf").expect(t, 0), 0
		onUploads(t, proxy, "checkpoint", func() filestest.Fault {
			// By the fifth, the checkpoint that the job began with has been deleted.
			if checkpoints++; checkpoints == 5 {
				cluster.KillWorkers()
			}
			return filestest.None
		})
		compare(t, prism, train(t, "flink", "--method mmhcrf").expect(t, 0))
		if !slices.Contains(cluster.Jobs(), flinktest.Job{Transform: "solve.Rounds", State: "FAILED"}) {
			t.Errorf("no job was lost: %v", cluster.Jobs())
		}
	})

	t.Run("prediction from a shared disk", func(t *testing.T) {
		stored, _ := filepath.Abs("../../../testdata/format1/root.kinema")
		evaluate := func(flags ...string) string {
			args := []string{"evaluate", stored, clips, "--json", "--cache", t.TempDir()}
			return start(t, append(args, flags...)...).expect(t, 0).out.String()
		}
		if want, got := evaluate(), evaluate(append(cluster.Flags(), "--shared-disk")...); got != want {
			t.Errorf("Flink:\n%s\nprism:\n%s", got, want)
		}
	})

	t.Run("a worker's error is shown alone", func(t *testing.T) {
		onUploads(t, proxy, "result", func() filestest.Fault { return http.StatusForbidden })
		log := strings.TrimSpace(train(t, "flink", "--method root").expect(t, 1).log.String())
		if last := log[strings.LastIndex(log, "\n")+1:]; !strings.HasPrefix(last, "kinema: cache gs://") {
			t.Errorf("got %s", log)
		}
	})

	t.Run("interruption ends the job", func(t *testing.T) {
		var stuck atomic.Bool
		onUploads(t, proxy, "features", func() filestest.Fault { stuck.Store(true); return filestest.Stall })
		c := train(t, "flink", "--method root")
		eventually(t, "a worker is storing features", stuck.Load)
		_ = c.Process.Signal(os.Interrupt)
		c.expect(t, 130)
		eventually(t, "the job and its workers have ended", func() bool {
			jobs := cluster.Jobs()
			return jobs[len(jobs)-1].State == "FAILED" && len(cluster.Workers()) == 0
		})
		if left, _ := files.List(t.Context(), folder(t, "flink")+"/cache/kinema-jobs"); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	})
}
