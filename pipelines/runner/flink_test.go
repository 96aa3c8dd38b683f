package runner

import (
	"net"
	"os"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/core/runtime/graphx"
)

// The tests on a real cluster are in launch/deploy/flink.

func TestFlinkNamesAnAbsentJobServer(t *testing.T) {
	Serve()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	go func() {
		for socket, err := listener.Accept(); err == nil; socket, err = listener.Accept() {
			_ = socket.Close()
		}
	}()
	o := Options{Runner: Flink, Cache: t.TempDir(), Cluster: Cluster{Endpoint: listener.Addr().String(), SharedDisk: true}}
	if err := o.Run(t.Context(), failing()); err == nil || !strings.HasPrefix(err.Error(), "no Beam job server answers at "+o.Cluster.Endpoint) {
		t.Errorf("got %v", err)
	}
	if err := o.Reaches("clips/a.mp4"); err == nil || !strings.Contains(err.Error(), "relative") {
		t.Errorf("got %v", err)
	}
}

func TestFlinkSendsNoBinaryToAProcess(t *testing.T) {
	initialise()
	job, binary, err := Cluster{WorkerBinary: "/opt/my kinema"}.flinkJob(t.Context(), failing())
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range job.GetComponents().GetEnvironments() {
		if e.GetUrn() != graphx.URNEnvProcess || !strings.Contains(string(e.GetPayload()), "/opt/my kinema") || binary != os.DevNull {
			t.Errorf("%v, with %s", e, binary)
		}
	}
}
