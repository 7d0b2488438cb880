package main

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/hookline/hookline/adapters/secrets"
)

// The files in the data directory that hold generated keys.
const (
	adminKeyFile      = "api-key"
	encryptionKeyFile = "encryption-key"
)

type adminKeySettings struct {
	APIKey     string `name:"api-key" env:"HOOKLINE_API_KEY" placeholder:"KEY" help:"The admin key, 24 characters or more."`
	APIKeyFile string `name:"api-key-file" env:"HOOKLINE_API_KEY_FILE" placeholder:"PATH" help:"File that holds it."`
}

type encryptionSettings struct {
	EncryptionKey     string `env:"HOOKLINE_ENCRYPTION_KEY" placeholder:"KEY,..." help:"32 bytes in base64. Of several, the first encrypts."`
	EncryptionKeyFile string `env:"HOOKLINE_ENCRYPTION_KEY_FILE" placeholder:"PATH" help:"File that holds it."`
}

func (s *adminKeySettings) adminKey(database *databaseSettings) (string, error) {
	const remedy = `make one with "openssl rand -hex 24"`
	key, err := secretSetting("HOOKLINE_API_KEY", s.APIKey, s.APIKeyFile)
	if err == nil && key == "" && database.private() {
		key, err = keptKey(database.DataDir, adminKeyFile, func() string { return "hk_" + rand.Text() })
	}
	switch {
	case err != nil:
		return "", err
	case key == "":
		return "", errors.New("HOOKLINE_API_KEY is not set: " + remedy)
	case len(key) < minAdminKeyLength:
		return "", fmt.Errorf("HOOKLINE_API_KEY is shorter than %d characters: %s", minAdminKeyLength, remedy)
	case strings.ContainsFunc(key, unicode.IsControl):
		return "", errors.New("HOOKLINE_API_KEY has a line break or control character, which no header can carry: " + remedy)
	default:
		return key, nil
	}
}

func (s *encryptionSettings) keyring(database *databaseSettings) (*secrets.Keyring, error) {
	keys, err := secretSetting("HOOKLINE_ENCRYPTION_KEY", s.EncryptionKey, s.EncryptionKeyFile)
	if err == nil && keys == "" && database.private() {
		keys, err = keptKey(database.DataDir, encryptionKeyFile, secrets.GenerateKey)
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

// secretSetting returns a setting that may be given itself or as the path of a file.
func secretSetting(name, value, path string) (string, error) {
	switch {
	case path == "":
		return unwrapped(value), nil
	case value != "":
		return "", fmt.Errorf("%s and %s_FILE are both set: keep one", name, name)
	}
	text, err := readSecret(path)
	if err != nil {
		return "", fmt.Errorf("%s_FILE: %w", name, err)
	}
	return text, nil
}

// unwrapped drops the spaces around a value, and the quotes that "docker run --env-file" leaves on it.
func unwrapped(value string) string {
	value = strings.TrimSpace(value)
	if last := len(value) - 1; last > 0 && value[0] == value[last] && (value[0] == '"' || value[0] == '\'') {
		return strings.TrimSpace(value[1:last])
	}
	return value
}

// readSecret reads a file as if it were a variable's value.
func readSecret(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(asUTF8(file))
	value := unwrapped(string(content))
	if err == nil && value == "" {
		err = fmt.Errorf("%s is empty", path)
	}
	return value, err
}

// keptKey returns the key in a file of the data directory, generating it the first time.
func keptKey(dir, name string, generate func() string) (string, error) {
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := createDurably(path, generate()+"\n"); err != nil && !errors.Is(err, fs.ErrExist) {
			return "", fmt.Errorf("keep a key in the data directory (set --data-dir to a folder that you may write): %w", err)
		}
	}
	return readSecret(path)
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
