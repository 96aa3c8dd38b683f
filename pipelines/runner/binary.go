package runner

import (
	"cmp"
	"debug/buildinfo"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
)

// binary returns the path of the program that workers run.
func (c Cluster) binary() (string, error) {
	if c.WorkerBinary != "" {
		return c.WorkerBinary, nil
	}
	return os.Executable()
}

// linuxBinary returns the path of a program to send to containers. An empty architecture accepts any.
func (c Cluster) linuxBinary(architecture string) (string, error) {
	path, err := c.binary()
	if err != nil {
		return "", err
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return "", fmt.Errorf("the worker binary: %w", err)
	}
	wanted := []debug.BuildSetting{{Key: "GOOS", Value: "linux"}}
	if architecture != "" {
		wanted = append(wanted, debug.BuildSetting{Key: "GOARCH", Value: architecture})
	}
	for _, setting := range wanted {
		if !slices.Contains(info.Settings, setting) {
			return "", fmt.Errorf("%s cannot run on the workers; build it with 'CGO_ENABLED=0 GOOS=linux GOARCH=%s go build', and give that as --worker-binary",
				path, cmp.Or(architecture, "amd64"))
		}
	}
	return path, nil
}
