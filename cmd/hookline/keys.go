package main

import (
	"fmt"

	"github.com/hookline/hookline/internal/setup"
)

type adminKeySettings struct {
	APIKey     string `name:"api-key" env:"HOOKLINE_API_KEY" placeholder:"KEY" help:"The admin key, 24 characters or more."`
	APIKeyFile string `name:"api-key-file" env:"HOOKLINE_API_KEY_FILE" placeholder:"PATH" help:"File that holds it."`
}

type encryptionSettings struct {
	EncryptionKey     string `env:"HOOKLINE_ENCRYPTION_KEY" placeholder:"KEY,..." help:"32 bytes in base64. Of several, the first encrypts."`
	EncryptionKeyFile string `env:"HOOKLINE_ENCRYPTION_KEY_FILE" placeholder:"PATH" help:"File that holds it."`
}

func (s *adminKeySettings) adminKey() (string, error) {
	return secretSetting("HOOKLINE_API_KEY", s.APIKey, s.APIKeyFile)
}

func (s *encryptionSettings) encryptionKey() (string, error) {
	return secretSetting("HOOKLINE_ENCRYPTION_KEY", s.EncryptionKey, s.EncryptionKeyFile)
}

// secretSetting returns a setting that may be given itself or as the path of a file.
func secretSetting(name, value, path string) (string, error) {
	switch {
	case path == "":
		return setup.Unquote(value), nil
	case value != "":
		return "", fmt.Errorf("%s and %s_FILE are both set: keep one", name, name)
	}
	text, err := setup.ReadSecret(path)
	if err != nil {
		return "", fmt.Errorf("%s_FILE: %w", name, err)
	}
	return text, nil
}
