// Package secrets encrypts what Hookline stores and must not show.
//
// A sealed value is a version byte, a 4-byte key id, a random 12-byte nonce,
// the AES-256-GCM ciphertext and its 16-byte tag. The tag also covers the
// version, the key id and the caller's context, so a value that is copied to
// another row does not open there.
//
// A configured key is never used directly. The cipher's key, the key id and
// each purpose's subkey are drawn from it by HKDF-SHA256 under separate labels.
package secrets
