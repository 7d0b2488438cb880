package setup

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/hookline/hookline/adapters/secrets"
)

// The files in the data directory that hold generated keys.
const (
	AdminKeyFile      = "api-key"
	EncryptionKeyFile = "encryption-key"
)

const (
	minKeyLength = 24
	keyRemedy    = `make one with "openssl rand -hex 24"`
)

// AdminKey checks the given key. Without one it returns that in keyDir, which it
// generates the first time. keyDir is empty where a key must be given.
func AdminKey(key, keyDir string) (_ string, err error) {
	if key == "" && keyDir != "" {
		key, err = keptKey(keyDir, AdminKeyFile, func() string { return "hk_" + rand.Text() })
	}
	switch {
	case err != nil:
		return "", err
	case key == "":
		return "", errors.New("HOOKLINE_API_KEY is not set: " + keyRemedy)
	default:
		return key, checkBearerKey("HOOKLINE_API_KEY", key)
	}
}

// CheckMetricsKey lets pass an empty key, which nobody can use.
func CheckMetricsKey(key, adminKey string) error {
	switch key {
	case "":
		return nil
	case adminKey:
		return errors.New("HOOKLINE_METRICS_KEY is the admin key, and so could do everything: " + keyRemedy)
	default:
		return checkBearerKey("HOOKLINE_METRICS_KEY", key)
	}
}

func checkBearerKey(variable, key string) error {
	switch {
	case len(key) < minKeyLength:
		return fmt.Errorf("%s is shorter than %d characters: %s", variable, minKeyLength, keyRemedy)
	case strings.ContainsFunc(key, unicode.IsControl):
		return fmt.Errorf("%s has a line break or control character, which no header can carry: %s", variable, keyRemedy)
	default:
		return nil
	}
}

// Keyring is to the encryption keys what AdminKey is to the admin key.
func Keyring(keys, keyDir string) (_ *secrets.Keyring, err error) {
	if keys == "" && keyDir != "" {
		keys, err = keptKey(keyDir, EncryptionKeyFile, secrets.GenerateKey)
	}
	if err != nil {
		return nil, err
	}
	if keys == "" {
		return nil, errors.New(`HOOKLINE_ENCRYPTION_KEY is not set: make one with "openssl rand -base64 32", and keep it with your backups`)
	}
	keyring, err := secrets.ParseKeys(keys)
	if err != nil {
		return nil, fmt.Errorf("HOOKLINE_ENCRYPTION_KEY: %w", err)
	}
	return keyring, nil
}

// keptKey returns the key in a file of the data directory, generating it the first time.
func keptKey(dir, name string, generate func() string) (string, error) {
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := createDurably(path, generate()+"\n"); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", fmt.Errorf("keep a key in the data directory (set --data-dir to a folder that you may write): %w", err)
		}
	}
	return ReadSecret(path)
}

// createDurably makes a file appear whole or not at all, and never replaces one.
func createDurably(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".draft-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.WriteString(content)
	if err := errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), path); err != nil {
		return err
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
