package brokertest

import (
	"encoding/base64"
	"fmt"
	"testing"

	"github.com/nats-io/nkeys"
	"github.com/stretchr/testify/require"
)

// NewSeed returns a new user's, for [broker.Credentials.NKey].
func NewSeed(tb testing.TB) string {
	tb.Helper()
	user, _ := keyPair(tb, nkeys.CreateUser)
	seed, err := user.Seed()
	require.NoError(tb, err)
	return string(seed)
}

// NewCredentialsFile returns the text of one for a user of a new account.
func NewCredentialsFile(tb testing.TB) string {
	tb.Helper()
	seed := NewSeed(tb)
	_, user := keyPair(tb, func() (nkeys.KeyPair, error) { return nkeys.FromSeed([]byte(seed)) })
	account, _ := accountOf(tb, seed)
	token := issue(tb, account, user, `{"type":"user","version":2,"subs":-1,"data":-1,"payload":-1}`)
	return "-----BEGIN NATS USER JWT-----\n" + token + "\n------END NATS USER JWT------\n\n" +
		"-----BEGIN USER NKEY SEED-----\n" + seed + "\n------END USER NKEY SEED------\n"
}

// accountOf derives the account's key from its user's, so that a credentials file is all that a server needs.
func accountOf(tb testing.TB, credentials string) (nkeys.KeyPair, string) {
	tb.Helper()
	_, user := keyPair(tb, func() (nkeys.KeyPair, error) { return nkeys.ParseDecoratedUserNKey([]byte(credentials)) })
	return keyPair(tb, func() (nkeys.KeyPair, error) { return nkeys.FromRawSeed(nkeys.PrefixByteAccount, []byte(user[:32])) })
}

// operatorOf returns the configuration of a server that trusts the account of a credentials file.
func operatorOf(tb testing.TB, credentials string) string {
	tb.Helper()
	operator, operatorID := keyPair(tb, nkeys.CreateOperator)
	_, system := keyPair(tb, nkeys.CreateAccount)
	_, account := accountOf(tb, credentials)
	const limits = `{"type":"account","version":2,"limits":{"subs":-1,"data":-1,"payload":-1,"conn":-1,"imports":-1,"exports":-1,"wildcards":true%s}}`
	return fmt.Sprintf("operator: %q\nsystem_account: %s\nresolver: MEMORY\nresolver_preload {\n%[2]s: %q\n%s: %q\n}\n",
		issue(tb, operator, operatorID, `{"type":"operator","version":2}`),
		system, issue(tb, operator, system, fmt.Sprintf(limits, "")),
		account, issue(tb, operator, account, fmt.Sprintf(limits, `,"disk_storage":-1,"streams":-1,"consumer":-1`)))
}

// issue returns a JWT as NATS has them.
func issue(tb testing.TB, issuer nkeys.KeyPair, subject, claims string) string {
	tb.Helper()
	_, issuerID := keyPair(tb, func() (nkeys.KeyPair, error) { return issuer, nil })
	encode := base64.RawURLEncoding.EncodeToString
	signed := encode([]byte(`{"typ":"JWT","alg":"ed25519-nkey"}`)) + "." + encode(fmt.Appendf(nil, `{"iss":%q,"sub":%q,"nats":%s}`, issuerID, subject, claims))
	signature, err := issuer.Sign([]byte(signed))
	require.NoError(tb, err)
	return signed + "." + encode(signature)
}

func keyPair(tb testing.TB, create func() (nkeys.KeyPair, error)) (pair nkeys.KeyPair, public string) {
	tb.Helper()
	pair, err := create()
	require.NoError(tb, err)
	public, err = pair.PublicKey()
	require.NoError(tb, err)
	return pair, public
}
