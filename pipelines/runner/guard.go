package runner

import (
	"context"
	"net"
	_ "unsafe" // for go:linkname

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/tap"
)

// Prism listens on every interface, asks for no credentials, and runs any program that a job
// names. It has no setting for either, so the only way to keep other machines out is
// gRPC's hook for options that apply to every new server, which gRPC does not export.

//go:linkname addServerOptions google.golang.org/grpc/internal.AddGlobalServerOptions
var addServerOptions any

//go:linkname clearServerOptions google.golang.org/grpc/internal.ClearGlobalServerOptions
var clearServerOptions func()

// forThisMachineOnly makes the gRPC servers that start creates refuse every call from elsewhere.
func forThisMachineOnly(start func()) {
	addServerOptions.(func(...grpc.ServerOption))(grpc.InTapHandle(refuseOthers))
	defer clearServerOptions()
	start()
}

func refuseOthers(ctx context.Context, _ *tap.Info) (context.Context, error) {
	if caller, ok := peer.FromContext(ctx); ok {
		if tcp, ok := caller.Addr.(*net.TCPAddr); ok && (tcp.IP.Equal(net.IPv4(127, 0, 0, 1)) || tcp.IP.Equal(net.IPv6loopback)) {
			return ctx, nil
		}
	}
	return nil, status.Error(codes.PermissionDenied, "this runner serves only its own machine")
}
