package store

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
)

// Save keeps a value in the store at a location.
func Save[T any](ctx context.Context, location string, key Key, value T) error {
	s, err := Open(ctx, location)
	if err != nil {
		return err
	}
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(&value); err != nil {
		return err
	}
	return s.Put(ctx, key, data.Bytes())
}

// Load returns the value that [Save] kept, or an error that wraps [ErrMissing].
func Load[T any](ctx context.Context, location string, key Key) (value T, err error) {
	data, err := get(ctx, location, key)
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
	}
	return value, err
}

// Contains reports whether [Load] would find the value, and marks it as used.
func Contains(ctx context.Context, location string, key Key) (bool, error) {
	s, err := Open(ctx, location)
	if err != nil {
		return false, err
	}
	return s.contains(ctx, key)
}

// Remove deletes a value, if it is there.
func Remove(ctx context.Context, location string, key Key) error {
	s, err := Open(ctx, location)
	if err != nil {
		return err
	}
	return s.remove(ctx, key)
}

func get(ctx context.Context, location string, key Key) ([]byte, error) {
	s, err := Open(ctx, location)
	if err != nil {
		return nil, err
	}
	data, err := s.Get(ctx, key)
	if err != nil {
		return nil, fmt.Errorf("%.24s: %w", key, err)
	}
	return data, nil
}
