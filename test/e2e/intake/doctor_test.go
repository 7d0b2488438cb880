package intake

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// diagnose requires an exit code, a remedy for whatever is not ok, and findings that match the patterns.
func diagnose(t *testing.T, env Env, exitCode int, patterns ...string) {
	t.Helper()
	doctor := blackbox.Command{Args: []string{"doctor"}, Env: env}.Run(t)
	require.Equal(t, exitCode, doctor.ExitCode(), doctor.Output())
	for _, pattern := range patterns {
		require.Regexp(t, pattern, doctor.Stdout())
	}
	findings := gjson.Parse(blackbox.Command{Args: []string{"doctor", "--json"}, Env: env}.Run(t).Stdout()).Array()
	require.NotEmpty(t, findings)
	for _, finding := range findings {
		require.Equal(t, finding.Get("level").Str != "ok", finding.Get("remedy").Exists(), finding.Raw)
	}
}

func TestDoctorReportsKeysAndSchemasAndChangesNothing(t *testing.T) {
	t.Parallel()
	env := blackbox.ServerEnv(t, Env{"HOOKLINE_DATABASE_URL": pgtest.NewDatabase(t)})
	database := connect(t, env["HOOKLINE_DATABASE_URL"])
	diagnose(t, env.With(Env{"HOOKLINE_ENCRYPTION_KEY": "", "HOOKLINE_API_KEY": "short"}), 1,
		`problem +keys +HOOKLINE_API_KEY is shorter`, `problem +keys +HOOKLINE_ENCRYPTION_KEY is not set\s+remedy: .*openssl`,
		`problem +migrations .*version 0.*\s+remedy: .*hookline migrate`)
	require.Zero(t, database.count("pg_namespace WHERE nspname = 'hookline'"))

	require.Zero(t, blackbox.Command{Args: []string{"migrate"}, Env: env}.Run(t).ExitCode())
	before := database.everything("hookline")
	diagnose(t, env, 0, `warning +delivery +no node is delivering`, `warning +database +fsync=off`)
	require.Equal(t, before, database.everything("hookline"))

	blackbox.Start(t, env).Stop()
	diagnose(t, env.With(Env{"HOOKLINE_ENCRYPTION_KEY": blackbox.NewKey()}), 1, `problem +keys .*key that is not configured`)
	database.run(`INSERT INTO hookline.migrations (version_id, is_applied) VALUES (9999, true)`)
	diagnose(t, env, 1, `problem +migrations .*9999.*\s+remedy: run the newer hookline`)

	away := pgtest.NewServer(t)
	away.Stop()
	diagnose(t, env.With(Env{"HOOKLINE_DATABASE_URL": away.URL(), "HOOKLINE_OUTBOX_URL": away.URL()}), 1, `problem +database`, `problem +outbox`)
}

func TestDoctorFindsWhatKeepsMessagesFromArriving(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t)
	tenant := server.TenantNamed(t, "acme")
	tenant.Endpoint(blackbox.NewReceiver(t), J{"status": "disabled"})
	gone := tenant.Endpoint(blackbox.NewReceiver(t, blackbox.Status(http.StatusGone)), J{"event_types": []string{"wanted"}})
	diagnose(t, server.Env, 0, `ok +delivery +1 node delivers`, `warning +endpoints`, `ok +messages`, `ok +sources`)

	tenant.PublishAll(append(blackbox.Numbered("unwanted", 2), blackbox.Numbered("wanted", 1)...)...)
	gone.WaitField("status", "disabled")
	source := tenant.Post("/sources", J{"name": "ci", "type": "ci", "verify": J{"scheme": "token"}}).Expect(http.StatusCreated).Str("id")
	diagnose(t, server.Env, 1, `problem +sources .*\s+- /v1/tenants/acme/sources/`+source, `problem +endpoints +2 .*\s+- .*`+gone.ID+` \(gone\)`,
		`warning +messages .*1 type\s+- tenant acme, type unwanted: 2 messages\s+remedy`)
}

func TestDoctorWorksWithThePrivatePostgres(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "data")
	env := Env{"HOOKLINE_DATA_DIR": dir, "HOOKLINE_DATABASE_URL": "", "HOOKLINE_ENCRYPTION_KEY": "", "HOOKLINE_API_KEY": ""}
	diagnose(t, env, 1, `no private Postgres`, `problem +keys`)
	require.NoDirExists(t, dir)

	server := blackbox.Start(t, env)
	diagnose(t, env, 0, `ok +delivery`, `ok +keys`)
	server.Stop()
	key := filepath.Join(dir, "encryption-key")
	require.NoError(t, os.Remove(key))
	diagnose(t, env, 1, `problem +keys .*encryption-key`, `ok +migrations`, `warning +delivery`)
	require.NoFileExists(t, key)
}
