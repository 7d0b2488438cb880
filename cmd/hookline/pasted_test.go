package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestVariablesLoseTheQuotesOfAnEnvFile(t *testing.T) {
	for given, want := range map[string]string{`"a b"`: "a b", " '{\"a\":1}'\r\n": `{"a":1}`, `""`: "", `"a`: `"a`, `"`: `"`} {
		t.Setenv("HOOKLINE_EXAMPLE", given)
		dropEmptySettings()
		require.Equal(t, want, os.Getenv("HOOKLINE_EXAMPLE"))
	}
}

func TestAClientTakesItsKeyAndURLAsPasted(t *testing.T) {
	for _, address := range []string{"http://127.0.0.1:8080/", "http://127.0.0.1:8080/v1", "http://127.0.0.1:8080/v1/"} {
		c, err := (&clientSettings{URL: address, APIKey: "key\n"}).connect()
		require.NoError(t, err)
		require.Equal(t, "http://127.0.0.1:8080/v1", c.base)
		require.Equal(t, "key", c.key)
	}
	_, err := (&clientSettings{URL: "http://127.0.0.1:8080", APIKey: "# production\nkey"}).connect()
	require.ErrorContains(t, err, "line break")
}

func TestAKeyFileIsReadAsItsVariableIs(t *testing.T) {
	path := filepath.Join(t.TempDir(), adminKeyFile)
	for _, content := range []string{"key", `"key"`, "'key'\n", "\uFEFF \" key \"\r\n\r\n"} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		value, err := secretSetting("HOOKLINE_EXAMPLE", "", path)
		require.NoError(t, err)
		require.Equal(t, "key", value)
		c, err := (&clientSettings{URL: "http://127.0.0.1:8080", DataDir: filepath.Dir(path)}).connect()
		require.NoError(t, err)
		require.Equal(t, "key", c.key)
	}
	require.NoError(t, os.WriteFile(path, []byte(`""`), 0o600))
	_, err := secretSetting("HOOKLINE_EXAMPLE", "", path)
	require.ErrorContains(t, err, "is empty")
}
