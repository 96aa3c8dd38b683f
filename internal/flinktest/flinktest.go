// Package flinktest runs the cluster of 'make flink' for a test or benchmark, watches it and breaks it. It needs Linux.
package flinktest

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// TaskManagers names the cluster's two.
var TaskManagers = []string{"taskmanager1", "taskmanager2"}

// Cluster is a running cluster.
type Cluster struct {
	// Endpoint is the job server's address.
	Endpoint string

	t                  testing.TB
	script, state, web string
	environment        []string
	reviving           sync.WaitGroup
}

// Start runs the script launch/deploy/flink/cluster on free ports, until the test ends.
// Workers inherit the environment as it is now, so start a fake bucket first.
func Start(t testing.TB, script string) *Cluster {
	c := &Cluster{t: t, script: script, state: t.TempDir()}
	var ports []string
	var probes []net.Listener
	for range 3 {
		probe, err := net.Listen("tcp", "127.0.0.1:0")
		c.must(err)
		probes, ports = append(probes, probe), append(ports, strconv.Itoa(probe.Addr().(*net.TCPAddr).Port))
	}
	for _, probe := range probes {
		c.must(probe.Close())
	}
	c.Endpoint, c.web = "127.0.0.1:"+ports[0], "http://127.0.0.1:"+ports[1]
	c.environment = append(os.Environ(), "FLINK_STATE="+c.state, "FLINK_PORTS="+strings.Join(ports, " "), fmt.Sprint("FLINK_OWNER=", os.Getpid()))
	t.Cleanup(func() {
		c.reviving.Wait()
		c.must(c.run("stop"))
	})
	c.must(c.run("start"))
	return c
}

// Flags sends a kinema command to the cluster.
func (c *Cluster) Flags() []string { return []string{"--runner", "flink", "--endpoint", c.Endpoint} }

func (c *Cluster) must(err error) {
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *Cluster) run(verb string) error {
	command := exec.Command(c.script, verb)
	command.Env = c.environment
	if out, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, out)
	}
	return nil
}

func (c *Cluster) get(path string, answer any) {
	response, err := http.Get(c.web + path)
	c.must(err)
	defer func() { _ = response.Body.Close() }()
	c.must(json.NewDecoder(response.Body).Decode(answer))
}

// Job is one of Flink's jobs.
type Job struct {
	// Transform is the one of Kinema's that it applies, such as extract.Motion.
	Transform string
	// State is Flink's word, such as RUNNING, FINISHED or FAILED.
	State string
}

var transformName = regexp.MustCompile(`(extract|kernels|solve|predict)\.[A-Z]\w+`)

// Jobs returns all jobs so far, oldest first.
func (c *Cluster) Jobs() (jobs []Job) {
	type entry struct {
		JID, State string
		Start      int64 `json:"start-time"`
	}
	var overview struct{ Jobs []entry }
	c.get("/jobs/overview", &overview)
	slices.SortFunc(overview.Jobs, func(a, b entry) int { return int(a.Start - b.Start) })
	for _, job := range overview.Jobs {
		var details struct{ Vertices []struct{ Name string } }
		c.get("/jobs/"+job.JID, &details)
		jobs = append(jobs, Job{transformName.FindString(fmt.Sprint(details.Vertices)), job.State})
	}
	return jobs
}

// pid returns a server's process id, or "" if it has none.
func (c *Cluster) pid(name string) string {
	text, _ := os.ReadFile(filepath.Join(c.state, name+".pid"))
	return strings.TrimSpace(string(text))
}

// Workers returns the ids of the processes that the TaskManagers have started.
func (c *Cluster) Workers() (pids []string) {
	for _, name := range TaskManagers {
		children, _ := exec.Command("pgrep", "-P", c.pid(name)).Output()
		pids = append(pids, strings.Fields(string(children))...)
	}
	return pids
}

// WorkerSeconds returns the CPU time that a TaskManager's finished workers have used, with their ffmpeg.
func (c *Cluster) WorkerSeconds(taskManager string) (seconds float64) {
	const childUser, childSystem, ticksPerSecond = 15, 16, 100 // see proc_pid_stat(5)
	stat, err := os.ReadFile("/proc/" + c.pid(taskManager) + "/stat")
	c.must(err)
	for _, field := range strings.Fields(string(stat))[childUser : childSystem+1] {
		ticks, err := strconv.ParseFloat(field, 64)
		c.must(err)
		seconds += ticks / ticksPerSecond
	}
	return seconds
}
