package store

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// WriteFile writes one of the user's own files, outside any store. The file is
// on the disk when WriteFile returns nil; after an error or a crash, whatever
// was there before is intact. The folder must exist. The writer is buffered.
//
// A file that is replaced keeps its permissions, and a link to it stays a link.
// A pipe or device, such as /dev/null, is written to and not replaced.
func WriteFile(path string, write func(io.Writer) error) error {
	err := CheckLocal(path)
	if err == nil {
		err = replace(path, write)
	}
	if err == nil {
		return nil
	}
	// The system would name the temporary file. An error about any other file keeps its name.
	if pathErr, ok := errors.AsType[*fs.PathError](err); !ok || pathErr.Path == path ||
		strings.HasPrefix(filepath.Base(pathErr.Path), temporaryPrefix) {
		err = cause(err)
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

const (
	ordinaryFile    = 0o666 // The mode that os.Create gives, before the umask.
	temporaryPrefix = ".kinema-"
)

func replace(path string, write func(io.Writer) error) error {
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
	if err := os.Rename(temporary, path); err != nil {
		return err
	}
	syncFolder(filepath.Dir(path))
	return nil
}

func writeBuffered(file *os.File, write func(io.Writer) error) error {
	buffer := bufio.NewWriter(file)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

// syncFolder makes a rename durable on the systems that can sync a folder.
func syncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
