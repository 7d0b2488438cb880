package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/stretchr/testify/require"
)

func variableCheck(t *testing.T, commandLine string) func(environment ...string) error {
	t.Helper()
	parser, err := kong.New(new(commands), defaultVars(), kong.Vars{"version": ""})
	require.NoError(t, err)
	parsed, err := kong.Trace(parser, strings.Fields(commandLine))
	require.NoError(t, err)
	require.NoError(t, parsed.Error)
	return func(environment ...string) error { return checkVariables(parsed, environment) }
}

func TestANearMissOfASettingIsRefusedWithTheRightName(t *testing.T) {
	t.Parallel()
	serve := variableCheck(t, "serve")
	for meant, names := range map[string]string{
		"HOOKLINE_RETENTION": "HOOKLINE_RETENSION hookline_retention Hookline_Retension HOOKLINERETENTION HOOKLINE__RETENTION HOOKLINE-RETENTION " +
			"HOOK_LINE_RETENTION HOOKLNE_RETENTION HOOKLIEN_RETENTION HOOKLINES_RETENSION HOOKLINE_RETENTION_ HOOKLINE_RETENTION_DAYS HOOKLINE_RETENTION_FILE",
		"HOOKLINE_DATABASE_URL":      "HOOKLINE_DATABSE_URL HOOKLINE_DATABASE_URI HOOKLINE_DATABASEURL",
		"HOOKLINE_DATABASE_URL_FILE": "HOOKLINE_DATABASE_URL_FLIE",
		"HOOKLINE_ALLOW_NETWORKS":    "HOOKLINE_ALLOWED_NETWORKS HOOKLINE_ALLOW_NETWORK",
		"HOOKLINE_MAX_IN_FLIGHT":     "HOOKLINE_MAX_INFLIGHT",
		"HOOKLINE_LISTEN":            "HOOKLINE_LISTEN_PORT",
		"HOOKLINE_LOG_LEVEL":         "HOOKLINE_LOGLEVEL",
	} {
		for name := range strings.FieldsSeq(names) {
			require.EqualError(t, serve(name+"=secret"), `the variable "`+name+`" is no setting: rename it to `+meant+", or unset it")
		}
	}
	require.ErrorContains(t, serve("HOOKLINE_RETENTION=720h", "HOOKLINE_RETENSION=0"), "HOOKLINE_RETENSION")
	require.ErrorContains(t, variableCheck(t, "migrate")("HOOKLINE_DATABSE_URL=x"), "to HOOKLINE_DATABASE_URL,")
	require.ErrorContains(t, variableCheck(t, "endpoints")("HOOKLINE_ULR=x"), "to HOOKLINE_URL,")
}

func TestVariablesThatAreNoSlipPass(t *testing.T) {
	t.Parallel()
	environment := strings.Fields(`PORT=80 DATABASE_URL=x RETENTION=0 HOTLINE_API_KEY=x HOOKDECK_API_KEY=x HOOKLINE=x _=x HOOKLINE_RETENSION=
		HOOKLINE_VERSION=1 HOOKLINE_IMAGE=x HOOKLINE_HOST=x HOOKLINE_PORT=8080 HOOKLINE_TOKEN=x HOOKLINE_API_URL=x HOOKLINE_DB_URL=x`)
	for service := range strings.FieldsSeq("HOOKLINE HOOKLINE_DB HOOKLINE_DELIVERY HOOKLINE_LISTEN HOOKLINE_OUTBOX HOOKLINE_API HOOKLINE_CLUSTER") {
		for variable := range strings.FieldsSeq(`PORT=tcp://10.0.0.1:8080 PORT_8080_TCP=tcp://10.0.0.1:8080 PORT_8080_TCP_PROTO=tcp
			PORT_8080_TCP_PORT=8080 PORT_8080_TCP_ADDR=10.0.0.1 SERVICE_HOST=10.0.0.1 SERVICE_PORT=8080 SERVICE_PORT_HTTP=8080`) {
			environment = append(environment, service+"_"+variable)
		}
	}
	for _, command := range []string{"serve", "dev", "doctor", "listen", "publish", "endpoints", "ready"} {
		require.NoError(t, variableCheck(t, command)(environment...), command)
	}
	serve := variableCheck(t, "serve")
	require.NoError(t, serve("HOOKLINE_TENNANT=acme", "HOOKLINE_SECRET=x"), "they are not for this command")
	require.NoError(t, serve("HOOKLINE_API_KEY_FILE=x", "HOOKLINE_API_KEY_OLD=x"))
	require.NoError(t, variableCheck(t, "serve --database-url x")("HOOKLINE_DATABASE_URL_UNPOOLED=x"))
}

func TestEveryVariableThatTheManualShowsPasses(t *testing.T) {
	t.Parallel()
	var shown []string
	for _, pattern := range []string{"README.md", "docs/*.md", ".env.example", "Dockerfile", "docker-compose.yml", "deploy/*.yml"} {
		paths, _ := filepath.Glob("../../" + pattern)
		require.NotEmpty(t, paths, pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			shown = append(shown, regexp.MustCompile(`HOOKLINE_\w+`).FindAllString(string(text), -1)...)
		}
	}
	for _, command := range []string{"serve", "listen", "publish"} {
		check := variableCheck(t, command)
		for _, name := range shown {
			require.NoError(t, check(name+"=x"), command)
		}
	}
}
