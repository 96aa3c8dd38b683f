package flinktest

import (
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"example.com/kinema/internal/files/filestest"
)

func kill(pids ...string) {
	for _, text := range pids {
		if pid, err := strconv.Atoi(text); err == nil {
			if process, err := os.FindProcess(pid); err == nil {
				_ = process.Kill() // it may just have ended
			}
		}
	}
}

// KillWorkers kills the workers of both TaskManagers.
func (c *Cluster) KillWorkers() { kill(c.Workers()...) }

// KillTaskManager kills the first TaskManager, and starts another in its own time, as Kubernetes would.
func (c *Cluster) KillTaskManager() {
	kill(c.pid(TaskManagers[0]))
	_ = os.Remove(filepath.Join(c.state, TaskManagers[0]+".pid"))
	c.reviving.Go(func() {
		// Until Flink has missed it, the cluster would seem to be whole.
		for overview := (struct{ TaskManagers int }{len(TaskManagers)}); overview.TaskManagers == len(TaskManagers); time.Sleep(time.Second) {
			c.get("/overview", &overview)
		}
		if err := c.run("start"); err != nil {
			c.t.Errorf("%v", err)
		}
	})
}

// Uploads reports whether a request to storage writes an object whose name holds some text.
func Uploads(r *http.Request, text string) bool {
	return strings.HasPrefix(r.URL.Path, "/upload/") && strings.Contains(r.URL.Query().Get("name"), text)
}

// InEachJob returns a rule for a storage proxy that calls strike once in every job, while a worker waits for an answer.
// That is when it stores its third object, reads the model or, if it does neither, stores the job's result.
func (c *Cluster) InEachJob(strike func()) func(*http.Request) filestest.Fault {
	var stored int
	var armed bool
	return func(r *http.Request) filestest.Fault {
		switch {
		case Uploads(r, "/objects/input/"):
			c.reviving.Wait() // so that the job runs on both TaskManagers
			stored, armed = 0, true
		case Uploads(r, "/objects/"):
			stored++
		}
		if armed && (stored == 3 || strings.Contains(r.URL.Path, "/objects/model/") || Uploads(r, "/objects/result/")) {
			armed = false
			strike()
		}
		return filestest.None
	}
}
