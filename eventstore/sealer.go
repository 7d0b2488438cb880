package eventstore

import (
	"bytes"
	"slices"
	"sync/atomic"
)

// Keyring encrypts what must not be readable in the database.
type Keyring interface {
	// IDs names the keys, the preferred one first. A sealed value begins with its key's id, of five bytes.
	IDs() [][]byte
	Seal(key int, plaintext, context []byte) []byte
	Open(sealed, context []byte) ([]byte, error)
}

// sealer seals with the database's present key, which every node has.
type sealer struct {
	Keyring
	present atomic.Int32
	// preferred says that the keyring's first key has been the present one. A
	// process asks for that once, or two that disagree would take turns for ever.
	preferred atomic.Bool
}

func (s *sealer) Seal(plaintext, context []byte) []byte {
	return s.Keyring.Seal(int(s.present.Load()), plaintext, context)
}

// use makes a value's key the present one, and reports whether the keyring has it.
func (s *sealer) use(sealed []byte) bool {
	key := slices.IndexFunc(s.IDs(), func(id []byte) bool { return bytes.HasPrefix(sealed, id) })
	if key >= 0 {
		s.present.Store(int32(key))
	}
	if key == 0 {
		s.preferred.Store(true)
	}
	return key >= 0
}
