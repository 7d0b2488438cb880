package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/setup"
)

func TestVariablesLoseTheQuotesOfAnEnvFile(t *testing.T) {
	for given, want := range map[string]string{`"a b"`: "a b", " '{\"a\":1}'\r\n": `{"a":1}`, `""`: "", `"a`: `"a`, `"`: `"`} {
		t.Setenv("HOOKLINE_EXAMPLE", given)
		dropEmptySettings()
		require.Equal(t, want, os.Getenv("HOOKLINE_EXAMPLE"))
	}
}

// echo answers with the path and the credential that it got, as a refusal.
func echo(t *testing.T) (url string) {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprintf(w, `{"code":"forbidden","detail":"%s %s"}`, r.URL.Path, r.Header.Get("Authorization"))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func requireSendsKey(t *testing.T, settings clientSettings) {
	t.Helper()
	c, err := settings.connect()
	require.NoError(t, err)
	_, err = c.GetIdentity(t.Context())
	require.EqualError(t, err, "/v1/me Bearer key")
}

func TestAClientTakesItsKeyAndURLAsPasted(t *testing.T) {
	for _, path := range []string{"/", "/v1", "/v1/"} {
		requireSendsKey(t, clientSettings{URL: echo(t) + path, APIKey: "key\n"})
	}
	_, err := (&clientSettings{URL: "http://127.0.0.1:8080", APIKey: "# production\nkey"}).connect()
	require.ErrorContains(t, err, "line break")
}

func TestAKeyFileIsReadAsItsVariableIs(t *testing.T) {
	path := filepath.Join(t.TempDir(), setup.AdminKeyFile)
	for _, content := range []string{"key", `"key"`, "'key'\n", "\uFEFF \" key \"\r\n\r\n"} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		value, err := secretSetting("HOOKLINE_EXAMPLE", "", path)
		require.NoError(t, err)
		require.Equal(t, "key", value)
		requireSendsKey(t, clientSettings{URL: echo(t), DataDir: filepath.Dir(path)})
	}
	require.NoError(t, os.WriteFile(path, []byte(`""`), 0o600))
	_, err := secretSetting("HOOKLINE_EXAMPLE", "", path)
	require.ErrorContains(t, err, "is empty")
}
