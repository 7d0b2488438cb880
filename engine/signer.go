package engine

import (
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"hash"
	"slices"
	"sync"
	"time"
)

// signer signs with one secret.
type signer struct {
	// until is zero for the present secret.
	until time.Time
	// Either private or standard is set, by the scheme.
	private  ed25519.PrivateKey
	standard *macPool
	legacy   *macPool
}

func newSigner(settings *Settings, secret Secret, until time.Time) (signer, error) {
	if settings.Signature == Ed25519 {
		private, err := secret.privateKey()
		return signer{until: until, private: private}, err
	}
	key, err := secret.key()
	return signer{until: until, standard: &macPool{key: key}, legacy: &macPool{key: []byte(secret)}}, err
}

func (s *signer) signsAt(now time.Time) bool { return s.until.IsZero() || now.Before(s.until) }

// appendSignature appends the Standard Webhooks signature of head, which is "id.timestamp.", and body.
func (s *signer) appendSignature(text, head, body []byte) []byte {
	if s.private != nil {
		return base64.StdEncoding.AppendEncode(append(text, "v1a,"...), ed25519.Sign(s.private, slices.Concat(head, body)))
	}
	sum := s.standard.sum(head, body)
	return base64.StdEncoding.AppendEncode(append(text, "v1,"...), sum[:])
}

func (s *signer) legacySignature(prefix string, body []byte) string {
	sum := s.legacy.sum(nil, body)
	return prefix + hex.EncodeToString(sum[:])
}

// macPool reuses the HMAC-SHA256 states of one key: making one costs more than signing a small body.
type macPool struct {
	key    []byte
	states sync.Pool
}

type macState struct {
	hash hash.Hash
	sum  [sha256.Size]byte
}

func (p *macPool) sum(head, body []byte) [sha256.Size]byte {
	state, ok := p.states.Get().(*macState)
	if !ok {
		state = &macState{hash: hmac.New(sha256.New, p.key)}
	}
	defer p.states.Put(state)
	state.hash.Reset()
	state.hash.Write(head)
	state.hash.Write(body)
	return [sha256.Size]byte(state.hash.Sum(state.sum[:0]))
}
