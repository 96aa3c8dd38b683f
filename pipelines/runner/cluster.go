package runner

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/setting"
)

// Cluster holds the settings of [Flink] and [Dataflow], each of which ignores the other's. None of them is a secret.
// The zero value suits a Flink job server on this machine.
type Cluster struct {
	Workers int `arg:"N" help:"Flink's parallelism, or Dataflow's number of machines"`
	// For Dataflow, an Endpoint that begins with http:// is sent no credentials.
	Endpoint string `arg:"address" help:"host and port of Beam's Flink job server, or a URL in place of Dataflow's own"`
	// Dataflow and [Docker] need an Image.
	Image string `flag:"worker-image" arg:"image" help:"container image with Beam's boot program and ffmpeg"`
	// With [Process], WorkerBinary is a path on the TaskManagers. Otherwise it is a local file that is sent with the job.
	WorkerBinary string `arg:"path" help:"the program that workers run (default: this one)"`

	Environment Environment `help:"flink: how a TaskManager gets a worker"`
	WorkerPool  string      `arg:"address" help:"flink: the external environment's pool, as a TaskManager sees it"`
	SharedDisk  bool        `help:"flink: workers see this machine's files under the same paths"`

	Project        string `arg:"id" help:"dataflow: the Google Cloud project, which is required"`
	Region         string `arg:"region" help:"dataflow: the region, such as europe-west1, which is required"`
	Staging        string `arg:"folder" help:"dataflow: gs:// folder for the worker binary (default: inside the cache)"`
	MachineType    string `arg:"type" help:"dataflow: the workers' machine type"`
	ServiceAccount string `arg:"email" help:"dataflow: the workers' account (default: the project's)"`
	Subnetwork     string `arg:"path" help:"dataflow: the workers' subnetwork, as regions/REGION/subnetworks/NAME"`
	PrivateIPs     bool   `flag:"private-ips" help:"dataflow: give the workers no public address"`
}

func init() {
	setting.Choices(&Names)
	setting.Choices(&Environments)
	setting.Defaults(Cluster{Workers: DefaultWorkers, Endpoint: DefaultJobServer, Environment: Process, WorkerPool: DefaultWorkerPool, MachineType: DefaultMachineType})
}

// The defaults of a [Cluster].
const (
	DefaultWorkers     = 2
	DefaultJobServer   = "localhost:8099"
	DefaultWorkerPool  = "localhost:50000"
	DefaultMachineType = "n2-standard-4" // Dataflow's own has one core and under 4 GB
)

// maxWorkers is Dataflow's limit for a job.
const maxWorkers = 2000

// Environment is a way for a Flink TaskManager to get a worker.
type Environment string

// The environments.
const (
	// Process starts a program that is installed beside the TaskManager.
	Process Environment = "process"
	// Docker starts a container.
	Docker Environment = "docker"
	// External asks a Beam worker pool, such as another container of the same pod.
	External Environment = "external"
)

// Environments lists the environments.
var Environments = []Environment{Process, Docker, External}

func (c Cluster) workers() int { return cmp.Or(c.Workers, DefaultWorkers) }

// Check returns an error that names a setting which is missing or wrong.
func (o Options) Check() error {
	switch c := o.Cluster; {
	case o.Runner != "" && !slices.Contains(Names, o.Runner):
		return fmt.Errorf("runner %q is not one of %v", o.Runner, Names)
	case c.Workers < 0 || c.Workers > maxWorkers:
		return fmt.Errorf("workers must be from 1 to %d", maxWorkers)
	case o.Runner == Flink:
		return c.checkFlink()
	case o.Runner == Dataflow:
		return c.checkDataflow()
	}
	return nil
}

func (c Cluster) checkFlink() error {
	if _, _, err := net.SplitHostPort(cmp.Or(c.Endpoint, DefaultJobServer)); err != nil {
		return fmt.Errorf("the endpoint %q is not a host and port, such as %s", c.Endpoint, DefaultJobServer)
	}
	if c.Environment == Docker && c.Image == "" {
		return errors.New("the docker environment needs a worker image")
	}
	return setting.Check(c)
}

func (c Cluster) checkDataflow() error {
	switch {
	case c.Project == "" || c.Region == "":
		return errors.New("the dataflow runner needs a project and a region")
	case c.Image == "":
		return errors.New("the dataflow runner needs a worker image, since Beam's own has no ffmpeg; launch/deploy/Dockerfile builds one")
	case c.Endpoint != "" && !strings.Contains(c.Endpoint, "://"):
		// It may be a Flink job server's, which must not be sent Google's credentials.
		return fmt.Errorf("the endpoint %q is not a URL; Dataflow usually needs none", c.Endpoint)
	case c.Staging != "" && !files.Remote(c.Staging):
		return fmt.Errorf("the staging folder %s is not a gs:// location", c.Staging)
	}
	return nil
}

// Reaches returns an error if the runner's workers could not read a location.
func (o Options) Reaches(location string) error {
	switch {
	case !o.Runner.Remote() || files.Remote(location):
		return nil
	case o.Runner == Dataflow:
		return fmt.Errorf("%s is a local path, which Dataflow's workers cannot read; use gs://", location)
	case !o.Cluster.SharedDisk:
		return fmt.Errorf("%s is a local path; use gs://, or set --shared-disk if Flink's workers see the same files", location)
	case !filepath.IsAbs(location):
		return fmt.Errorf("%s is a relative path, and Flink's workers start in another folder", location)
	}
	return nil
}

// Shards returns how many pieces suit a fan-out on this runner.
func (o Options) Shards() int {
	if !o.Runner.Remote() {
		return 1
	}
	// A hash deals the shards out, so it takes several for each worker to keep all of them busy.
	const each = 4
	return each * o.Cluster.workers()
}

// Rounds returns how many of a solver's rounds suit one job on this runner.
func (o Options) Rounds() int {
	// Solvers take 10 to 20 rounds. A job starts in seconds on Flink, and in minutes on Dataflow.
	return cmp.Or(map[Name]int{Flink: 10, Dataflow: 20}[o.Runner], 1)
}
