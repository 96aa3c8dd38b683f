package store

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
)

// Key names an object by what it was computed from. Its form is "kind/hex".
type Key string

// keyForm admits no dot and one slash, so a key cannot lead out of the store.
var keyForm = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}/[0-9a-f]{64}$`)

// KeyOf returns the key of the object of this kind that is computed from the
// inputs, which should include every setting and the algorithm's version. A
// kind is made of lower-case letters, digits, "-" and "_".
//
// The key is the SHA-256 of the inputs' JSON, so unexported fields do not count,
// and a string that may not be UTF-8 belongs in a []byte. KeyOf panics on what
// JSON cannot hold, such as NaN: check settings first.
func KeyOf(kind string, inputs ...any) Key {
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	for _, input := range inputs {
		if err := encoder.Encode(input); err != nil {
			panic(fmt.Sprintf("store: inputs of a %q key: %v", kind, err))
		}
	}
	return Key(fmt.Sprintf("%s/%x", kind, hash.Sum(nil)))
}

func (k Key) check() error {
	if !keyForm.MatchString(string(k)) {
		return fmt.Errorf("%q is not a cache key", string(k))
	}
	return nil
}
