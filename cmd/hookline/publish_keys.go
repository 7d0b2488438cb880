package main

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
)

// fileKeyBytes of a hash keep a key short, and two alike out of reach.
const fileKeyBytes = 16

// fileKeys makes the idempotency keys of messages that have none.
//
// A key stands for its message's text and all before it. So what a file shares with an earlier one at
// its start is published once, whether it was interrupted, appended to or mended further down.
// A message that only recurs, in this file or in another, is a new one: skipping it would lose one.
type fileKeys struct{ soFar hash.Hash }

// newFileKeys takes the name of a deliberate repeat, or "".
func newFileKeys(run string) fileKeys {
	keys := fileKeys{sha256.New()}
	keys.next([]byte(run))
	return keys
}

func (k fileKeys) next(text []byte) string {
	k.soFar.Write(text)
	k.soFar.Write([]byte{'\n'})
	return "file-" + hex.EncodeToString(k.soFar.Sum(nil)[:fileKeyBytes])
}
