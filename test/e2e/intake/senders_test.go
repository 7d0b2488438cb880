package intake

import (
	"bytes"
	"compress/gzip"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
)

const formType = "application/x-www-form-urlencoded"

func hexHMAC(text string) string {
	mac := hmac.New(sha256.New, []byte(documentedSecret))
	mac.Write([]byte(text))
	return fmt.Sprintf("%x", mac.Sum(nil))
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, err := writer.Write([]byte(text))
	require.NoError(t, err)
	require.NoError(t, writer.Close())
	return compressed.String()
}

func TestASourceTakesFormsAndGzip(t *testing.T) {
	t.Parallel()
	server := blackbox.Shared(t)
	tenant := server.Tenant(t)
	sender, _ := documentedSource(t, server, tenant, gitHub)
	post := func(signed, sent string) *blackbox.Reply {
		return sender.WithHeader("Content-Type", formType).WithHeader("X-Hub-Signature-256", "sha256="+hexHMAC(signed)).Post("", sent)
	}
	const object = `{"a": "é + b=c&d"}`
	large := `"` + strings.Repeat("x", 300_000) + `"`
	for body, want := range map[string]string{
		"payload=" + url.QueryEscape(object): object, object: object, large: large, "payload=words": `{"payload":"words"}`,
		"z=1&to=a+b&to=%22%C3%A9%22&flag&&semi=a;b": `{"z":"1","to":["a b","\"é\""],"flag":"","semi":"a;b"}`,
	} {
		compressed := gzipped(t, body)
		for _, reply := range []*blackbox.Reply{post(body, body), post(body, compressed), post(compressed, compressed)} {
			assert.Equal(t, want, tenant.Get("/messages/"+reply.Expect(http.StatusAccepted).Str("id")).Get("data").Raw)
		}
	}
	for body, status := range map[string]int{
		`{"a=b":`: http.StatusBadRequest, "a=%FF": http.StatusBadRequest, "a=100%": http.StatusBadRequest, gzipped(t, object)[:20]: http.StatusBadRequest,
		gzipped(t, strings.Repeat(" ", 1<<20)+"1"): http.StatusRequestEntityTooLarge, strings.Repeat("a=&", 10_001): http.StatusRequestEntityTooLarge,
		"a=" + strings.Repeat("%01", 200_000): http.StatusRequestEntityTooLarge,
	} {
		post(body, body).Expect(status)
	}
	post("another body", gzipped(t, object)).Expect(http.StatusUnauthorized)
}

func TestSlackIsAnsweredAsItAsks(t *testing.T) {
	t.Parallel()
	server := blackbox.Shared(t)
	tenant := server.Tenant(t)
	created := tenant.Post("/sources", J{"preset": "slack"}).Expect(http.StatusCreated)
	sender := server.Admin(t).WithHeader("Authorization", "").Under(created.Str("path"))
	for _, method := range []string{http.MethodGet, http.MethodHead} {
		sender.Do(method, "", nil).Expect(http.StatusOK)
		server.Admin(t).Do(method, "/in/src_01h455vb4pex5vsknk084sn02q", nil).Expect(http.StatusNotFound)
	}
	tenant.Patch("/sources/"+created.Str("id"), J{"verify": J{"secret": documentedSecret}}).Expect(http.StatusOK)
	post := func(contentType, body string) *blackbox.Reply {
		now := strconv.FormatInt(time.Now().Unix(), 10)
		return sender.WithHeader("Content-Type", contentType).WithHeader("X-Slack-Request-Timestamp", now).
			WithHeader("X-Slack-Signature", "v0="+hexHMAC("v0:"+now+":"+body)).Post("", body).Expect(http.StatusOK)
	}

	const check = `{"type":"url_verification","challenge":"<abc>"}`
	sender.Post("", check).Expect(http.StatusUnauthorized)
	assert.Equal(t, "<abc>", post("application/json", check).Str("challenge"))
	sender.Post("", "ssl_check=1&token=x").Expect(http.StatusOK)
	first := post("application/json", `{"type":"event_callback","event_id":"Ev1","event":{"type":"app_mention"}}`)
	repeat := post("application/json", `{"type":"event_callback","event_id":"Ev1","event":{"type":"message"}}`)
	assert.Equal(t, []string{first.Str("id"), "slack.app_mention", "true"}, []string{repeat.Str("id"), repeat.Str("type"), repeat.Get("duplicate").Raw})
	for range 2 {
		assert.Empty(t, post(formType, "command=%2Fdeploy&trigger_id=1").Body)
		assert.Empty(t, post(formType, "payload="+url.QueryEscape(`{"type":"block_actions","trigger_id":"2"}`)).Body)
	}
	assert.Equal(t, []string{"slack.app_mention", "slack._deploy", "slack.block_actions"}, field(tenant, "type"))
}

func TestASourceRemembersItsLastRequestsWithoutAWriteForEach(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t)
	tenant, database := server.Tenant(t), connect(t, server.Env["HOOKLINE_DATABASE_URL"])
	sender, source := documentedSource(t, server, tenant, gitHub)
	deleted, deletedSource := documentedSource(t, server, tenant, gitHub)
	fresh := source.Get("")
	assert.Equal(t, "null", fresh.Get("last_accepted_at").Raw)
	assert.False(t, fresh.Get("last_refused").Exists())
	database.run(`CREATE SEQUENCE public.writes;
		CREATE FUNCTION count_write() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM nextval(''public.writes''); RETURN NULL; END';
		CREATE TRIGGER count_write AFTER INSERT ON hookline.source_activity EXECUTE FUNCTION count_write()`)
	writes := func() int { return database.count(`public.writes, generate_series(1, last_value) WHERE is_called`) }

	started := time.Now()
	asGitHub(deleted, "wrong", "1", `{}`).Expect(http.StatusUnauthorized)
	deletedSource.Delete("").Expect(http.StatusNoContent)
	asGitHub(sender, documentedSecret, "1", `{}`).Expect(http.StatusAccepted)
	for range 100 {
		asGitHub(sender, "wrong", "1", `{}`).Expect(http.StatusUnauthorized)
	}
	seen := source.Get("")
	assert.Contains(t, seen.Str("last_refused.detail"), "X-Hub-Signature-256 does not match")
	assert.Equal(t, fresh.Header.Get("ETag"), seen.Header.Get("ETag"))
	source.Patch("", seen.Body).Expect(http.StatusOK)
	blackbox.Wait(t, "a write", func() bool { return writes() > 0 })
	assert.LessOrEqual(t, writes(), int(time.Since(started)/(5*time.Second)))

	assert.Contains(t, asGitHub(sender, documentedSecret, "2", "§").Expect(http.StatusBadRequest).Str("detail"), "§")
	server.Stop()
	server.Restart(Env{})
	kept := source.Get("")
	assert.WithinRange(t, kept.Get("last_accepted_at").Time(), started, time.Now())
	assert.Equal(t, seen.Str("last_accepted_at"), kept.Str("last_accepted_at"))
	assert.Equal(t, "invalid_json", kept.Str("last_refused.code"))
	assert.NotContains(t, string(kept.Body), "§")
}

func TestASecretIsRotatedOnTheCommandLine(t *testing.T) {
	t.Parallel()
	server := blackbox.Shared(t)
	tenant := server.Tenant(t)
	run := func(args ...string) string {
		process := server.Command(append(append([]string{"sources"}, args...), "-t", tenant.Name)...).Run(t)
		require.Zero(t, process.ExitCode(), process.Output())
		return strings.TrimSpace(process.Output())
	}
	id := path.Base(run("create", `{"type": "code"}`, "--preset", "github", "--secret", "OLD-MARKER"))
	sender := server.Admin(t).Under("/in/" + id)
	run("set", id, "--second-secret", "NEW-MARKER")
	run("set", id, "--name", "Ours")
	for _, secret := range []string{"OLD-MARKER", "NEW-MARKER"} {
		assert.Equal(t, "code.push", asGitHub(sender, secret, secret, `{}`).Expect(http.StatusAccepted).Str("type"))
	}
	requireAbsent(t, "MARKER", run("get", id), string(tenant.Get("/sources").Body))
	run("set", id, "--secret", "NEW-MARKER", "--second-secret", "")
	asGitHub(sender, "OLD-MARKER", "3", `{}`).Expect(http.StatusUnauthorized)
	assert.Regexp(t, id+` +Ours +github +code .* does not match`, run("list"))
	run("delete", id)
	assert.Empty(t, tenant.List("/sources"))
}
