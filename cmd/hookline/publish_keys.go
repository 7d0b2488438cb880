package main

import (
	"crypto/sha256"
	"encoding/hex"
	"hash"
)

// lineKeyBytes of a hash keep a key short, and two alike out of reach.
const lineKeyBytes = 16

// lineKeys makes the idempotency keys of lines that have none.
//
// A key stands for its line and all before it. So what a file shares with an earlier one at
// its start is published once, whether it was interrupted, appended to or mended further down.
// A line that only recurs, in this file or in another, is a new message: skipping it would lose one.
type lineKeys struct{ soFar hash.Hash }

// newLineKeys takes the name of a deliberate repeat, or "".
func newLineKeys(run string) lineKeys {
	keys := lineKeys{sha256.New()}
	keys.next([]byte(run))
	return keys
}

func (k lineKeys) next(line []byte) string {
	k.soFar.Write(line)
	k.soFar.Write([]byte{'\n'})
	return "file-" + hex.EncodeToString(k.soFar.Sum(nil)[:lineKeyBytes])
}
