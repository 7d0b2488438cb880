package intake

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/internal/testkit/blackbox"
	"github.com/hookline/hookline/internal/testkit/pgtest"
)

// documentedSecret is what the page's examples have for a secret.
const documentedSecret = "YOUR-SECRET"

// codeBlocks returns a page's fenced blocks of one language.
func codeBlocks(t *testing.T, page, language string) (blocks []string) {
	t.Helper()
	text, err := os.ReadFile("../../../docs/" + page)
	require.NoError(t, err)
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllSubmatch(text, -1) {
		blocks = append(blocks, string(match[1]))
	}
	return blocks
}

// The examples of docs/sources.md, in its order.
const (
	gitHub = iota
	supabase
	deployAlert
)

// documentedSource creates one of them, and returns a stranger's client for its path and the admin's for the source.
func documentedSource(t *testing.T, server *blackbox.Server, tenant blackbox.Tenant, example int) (sender, source blackbox.Client) {
	t.Helper()
	created := tenant.Post("/sources", codeBlocks(t, "sources.md", "json")[example]).Expect(http.StatusCreated)
	require.Equal(t, "/in/"+created.Str("id"), created.Str("path"))
	return server.Admin(t).WithHeader("Authorization", "").Under(created.Str("path")), tenant.Under("/sources/" + created.Str("id"))
}

func asGitHub(sender blackbox.Client, secret, id, body string) *blackbox.Reply {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(body))
	return sender.WithHeader("X-Hub-Signature-256", fmt.Sprintf("sha256=%x", mac.Sum(nil))).
		WithHeader("X-GitHub-Event", "push").WithHeader("X-GitHub-Delivery", id).Post("", body)
}

func TestASourceFailsClosedAndThenReachesSlackAndDiscord(t *testing.T) {
	t.Parallel()
	server := blackbox.Shared(t)
	tenant, slack, discord := server.Tenant(t), blackbox.NewReceiver(t), blackbox.NewReceiver(t)
	const chatPath = "/services/T0/CHAT-MARKER"
	endpoint := tenant.Endpoint(slack, J{"format": "slack", "url": slack.URL + chatPath})
	tenant.Endpoint(discord, J{"format": "discord"})
	sender, source := documentedSource(t, server, tenant, gitHub)
	body := `{"ref":"main","message":"<!channel> @everyone ` + "```" + ` <https://example.com|x>","diff":"` + strings.Repeat("é", 9000) + `"}`

	require.False(t, source.Patch("", J{"verify": J{"secret": nil}}).Expect(http.StatusOK).Get("configured").Bool())
	refused := asGitHub(sender, "", "1", body).Expect(http.StatusServiceUnavailable)
	require.Equal(t, "webhook_not_configured", refused.Str("code"))
	source.Patch("", J{"verify": J{"secret": "second secret"}}).Expect(http.StatusOK)
	asGitHub(sender, documentedSecret, "1", body).Expect(http.StatusUnauthorized)
	sender.Post("", body).Expect(http.StatusUnauthorized)
	sender.WithToken(server.Env["HOOKLINE_API_KEY"]).Post("", "not JSON").Expect(http.StatusUnauthorized)
	asGitHub(sender, "second secret", "1", "\"\xff\"").Expect(http.StatusBadRequest)
	asGitHub(sender, "second secret", "1", "").Expect(http.StatusBadRequest)
	require.Empty(t, tenant.List("/messages"))

	id := asGitHub(sender, "second secret", "1", "\uFEFF"+body).Expect(http.StatusAccepted).Str("id")
	require.Equal(t, body, tenant.Get("/messages/"+id).Get("data").Raw)
	toSlack, toDiscord := slack.WaitRequests(1)[0], discord.WaitRequests(1)[0]
	require.Equal(t, chatPath, toSlack.URL.Path)
	require.Equal(t, "github.push", toSlack.Get("text").String())
	section := toSlack.Get("blocks.1.text")
	require.Equal(t, "plain_text", section.Get("type").String())
	require.Contains(t, section.Get("text").String(), "ref: main")
	require.NotRegexp(t, `<|@everyone|https://`, section.Get("text").String())
	require.LessOrEqual(t, len(section.Get("text").String()), 3000)
	content := toDiscord.Get("content").String()
	require.Regexp(t, "^```text\ngithub.push\n\nref: main\n[^`]*```$", content)
	require.LessOrEqual(t, len(content), 2000)
	require.Equal(t, "[]", toDiscord.Get("allowed_mentions.parse").Raw)
	requireAbsent(t, "CHAT-MARKER", string(endpoint.Read().Body), server.Output())
}

func TestRepeatsAreDroppedWithinOneSource(t *testing.T) {
	t.Parallel()
	server := blackbox.Shared(t)
	tenant := server.Tenant(t)
	sender, source := documentedSource(t, server, tenant, gitHub)
	other, _ := documentedSource(t, server, tenant, gitHub)
	first := asGitHub(sender, documentedSecret, "id", `{"try":1}`).Expect(http.StatusAccepted).Str("id")
	for _, body := range []string{`{"try":1}`, `{"try":2}`} {
		repeat := asGitHub(sender, documentedSecret, "id", body).Expect(http.StatusAccepted)
		require.Equal(t, first, repeat.Str("id"))
		require.True(t, repeat.Get("duplicate").Bool())
	}
	asGitHub(other, documentedSecret, "id", `{"try":1}`).Expect(http.StatusAccepted)
	tenant.PublishAll(blackbox.Message{Type: "github.push", Data: `{"try":1}`, IdempotencyKey: "id"})
	keys := field(tenant, "idempotency_key")
	require.Len(t, keys, 3)
	tenant.Post("/messages", J{"type": "a", "data": 1, "idempotency_key": keys[0]}).Expect(http.StatusUnprocessableEntity)

	server.Tenant(t).Delete("/sources/" + source.Get("").Str("id")).Expect(http.StatusNotFound)
	source.Delete("").Expect(http.StatusNoContent)
	asGitHub(sender, documentedSecret, "new", `{}`).Expect(http.StatusNotFound)
	require.Len(t, tenant.List("/sources"), 1)
	require.Less(t, tenant.Delete("").Status, http.StatusMultipleChoices)
	asGitHub(other, documentedSecret, "new", `{}`).Expect(http.StatusNotFound)
}

func TestATokenIsKeptSecretAndSurvivesAKeyRotation(t *testing.T) {
	t.Parallel()
	server := blackbox.Start(t, Env{"HOOKLINE_LOG_LEVEL": "debug", "HOOKLINE_MAX_PAYLOAD": "100"})
	tenant := server.Tenant(t)
	database, source := documentedSource(t, server, tenant, supabase)
	deploys, _ := documentedSource(t, server, tenant, deployAlert)
	shown := source.Get("").Expect(http.StatusOK)
	source.Patch("", shown.Body).Expect(http.StatusOK) // the mask means "unchanged"
	require.Equal(t, "verify.scheme", source.Patch("", J{"verify": nil}).Expect(http.StatusUnprocessableEntity).Str("field"))
	server.TenantNamed(t, "_system").Post("/sources", J{"type": "a", "verify": J{"scheme": "token"}}).Expect(http.StatusUnprocessableEntity)

	next := blackbox.NewKey()
	for _, keys := range []string{next + "," + server.Env["HOOKLINE_ENCRYPTION_KEY"], next} {
		server.Stop()
		server.Restart(Env{"HOOKLINE_ENCRYPTION_KEY": keys})
	}
	const insert, failed = `{"type":"INSERT","table":"orders","schema":"public","record":{"id":1},"old_record":null}`, `{"type":"Deployment.failed"}`
	database.WithToken(documentedSecret).Post("", insert).Expect(http.StatusAccepted)
	database.WithToken(documentedSecret).Post("", insert+strings.Repeat(" ", 100)).Expect(http.StatusRequestEntityTooLarge)
	deploys.Post("?token="+documentedSecret, failed).Expect(http.StatusAccepted)
	wrong := deploys.Post("?token="+documentedSecret+"x", failed).Expect(http.StatusUnauthorized)
	require.Equal(t, []string{"orders.INSERT", "railway.Deployment.failed"}, field(tenant, "type"))
	requireAbsent(t, documentedSecret, string(shown.Body), string(wrong.Body), string(tenant.Get("/sources").Body), server.Output(),
		string(server.Admin(t).Get("/metrics").Body), connect(t, server.Env["HOOKLINE_DATABASE_URL"]).everything("hookline"))
}

func TestASourceAcceptsNothingWhileItsDatabaseIsAway(t *testing.T) {
	t.Parallel()
	database := pgtest.NewServer(t)
	server := blackbox.Start(t, Env{"HOOKLINE_DATABASE_URL": database.URL()})
	sender, _ := documentedSource(t, server, server.Tenant(t), gitHub)
	database.Stop()
	require.Equal(t, "unavailable", asGitHub(sender, documentedSecret, "1", `{}`).Expect(http.StatusServiceUnavailable).Str("code"))
}

func TestAStandardSourceAcceptsHooklinesOwnWebhooks(t *testing.T) {
	t.Parallel()
	server := blackbox.Shared(t)
	for _, signature := range []string{"hmac", "ed25519"} {
		from, to := server.Tenant(t), server.Tenant(t)
		source := to.Post("/sources", J{"type": "relayed", "type_pointer": "/type", "verify": J{"scheme": "standard"}}).Expect(http.StatusCreated)
		endpoint := from.Post("/endpoints", J{"url": source.Str("url"), "signature": signature}).Expect(http.StatusCreated)
		secret := endpoint.Str(map[string]string{"hmac": "secret", "ed25519": "public_key"}[signature])
		to.Patch("/sources/"+source.Str("id"), J{"verify": J{"secret": secret}}).Expect(http.StatusOK)
		from.Publish("order.paid", `{}`)
		from.EndpointWithID(endpoint.Str("id")).WaitDeliveries("succeeded")
		require.Equal(t, []string{"relayed.order.paid"}, field(to, "type"))
	}
}
