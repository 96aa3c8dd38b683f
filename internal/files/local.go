package files

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

const (
	// The modes that os.Create and mkdir give, before the umask.
	ordinaryFile   = 0o666
	ordinaryFolder = 0o777

	temporaryPrefix = ".kinema-"
)

// local is a path on this machine.
type local string

func describe(path string, info fs.FileInfo) Info {
	if info.IsDir() {
		return Info{Location: path, Modified: info.ModTime(), Folder: true}
	}
	const streams = fs.ModeNamedPipe | fs.ModeDevice | fs.ModeSocket
	return Info{Location: path, Size: info.Size(), Modified: info.ModTime(), Stream: info.Mode()&streams != 0}
}

func (l local) stat(context.Context) (Info, error) {
	info, err := os.Stat(string(l))
	if err != nil {
		return Info{}, err
	}
	return describe(string(l), info), nil
}

func (l local) list(ctx context.Context) ([]Info, error) {
	entries, err := os.ReadDir(string(l))
	if err != nil {
		return nil, err
	}
	var children []Info
	for _, entry := range entries {
		path := filepath.Join(string(l), entry.Name())
		info, err := os.Stat(path)
		if err != nil {
			info, err = entry.Info()
		}
		if err == nil {
			children = append(children, describe(path, info))
		} else if IgnoreAbsence(err) != nil {
			return nil, err
		}
	}
	return children, ctx.Err()
}

type localFile struct {
	*os.File
	size int64
}

func (f localFile) Size() int64 { return f.size }

func (l local) open(context.Context) (File, error) {
	file, err := os.Open(string(l))
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return localFile{file, info.Size()}, nil
}

func (l local) read(context.Context) ([]byte, error) { return os.ReadFile(string(l)) }
func (l local) remove(context.Context) error         { return os.Remove(string(l)) }
func (l local) removeAll(context.Context) error      { return os.RemoveAll(string(l)) }

func (l local) write(_ context.Context, write func(io.Writer) error) error {
	path := string(l)
	old, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return err
	case !old.Mode().IsRegular():
		stream, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		return errors.Join(writeBuffered(stream, write), stream.Close())
	default:
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return err
		}
	}
	return publish(path, old, write, os.Rename)
}

// create links, because a link, unlike a rename, fails if the name is taken.
func (l local) create(_ context.Context, data []byte) error {
	return publish(string(l), nil, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}, os.Link)
}

// publish writes a temporary file beside path, with the permissions of any old file, and then gives it its name.
func publish(path string, old fs.FileInfo, write func(io.Writer) error, name func(from, to string) error) error {
	temporary := filepath.Join(filepath.Dir(path), temporaryPrefix+rand.Text()+".tmp")
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, ordinaryFile)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(temporary) }()
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // Some file systems have no permissions.
	}
	if err := errors.Join(writeBuffered(file, write), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := name(temporary, path); err != nil {
		return err
	}
	// This makes the name durable, on the systems that can sync a folder.
	if folder, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}

func writeBuffered(w io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriter(w)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

// writeError names the location where the system would name a temporary file.
// An error about any other file keeps its name.
func writeError(location string, err error) error {
	if err == nil {
		return nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); !ok || pathErr.Path == location ||
		strings.HasPrefix(filepath.Base(pathErr.Path), temporaryPrefix) {
		err = Cause(err)
	}
	return fmt.Errorf("cannot write %s: %w", location, err)
}
