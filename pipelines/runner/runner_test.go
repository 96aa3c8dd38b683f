package runner

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"
	jobpb "github.com/apache/beam/sdks/v2/go/pkg/beam/model/jobmanagement_v1"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"example.com/kinema/transforms/stage"
)

func init() { beam.RegisterFunction(refuse) }

func refuse(word string) error { return stage.Fail(errors.New(word + ": the disk is full")) }

func failing() *beam.Pipeline {
	p, s := beam.NewPipelineWithRoot()
	beam.ParDo0(s, refuse, beam.Create(s, "cache"))
	return p
}

func ExampleOptions_Run() {
	fmt.Println(Options{Runner: Direct}.Run(context.Background(), failing()))
	// Output: cache: the disk is full
}

func TestPrismReportsTheCauseAloneAndLeavesNoFiles(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	if err := (Options{}).Run(t.Context(), failing()); err == nil || err.Error() != "cache: the disk is full" {
		t.Errorf("got %v", err)
	}
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestPrismRefusesOtherAddresses(t *testing.T) {
	endpoint, err := prismEndpoint()
	if err != nil {
		t.Fatal(err)
	}
	// The second address is loopback too, and stands in for another machine.
	for from, want := range map[string]codes.Code{"127.0.0.1": codes.OK, "127.0.0.2": codes.PermissionDenied} {
		dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}}
		socket, err := dialer.DialContext(t.Context(), "tcp", endpoint)
		if err != nil {
			t.Skipf("this system cannot call from %s: %v", from, err)
		}
		connection, err := grpc.NewClient("passthrough:///"+endpoint, grpc.WithTransportCredentials(insecure.NewCredentials()),
			grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) { return socket, nil }))
		if err != nil {
			t.Fatal(err)
		}
		if _, err := jobpb.NewJobServiceClient(connection).GetJobs(t.Context(), &jobpb.GetJobsRequest{}); status.Code(err) != want {
			t.Errorf("from %s: %v", from, err)
		}
		_ = connection.Close()
	}
}
