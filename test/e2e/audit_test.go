package e2e

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

func TestTheAuditTrailHasItsOwnRetentionAndSurvivesARebuild(t *testing.T) {
	server, tenant, db := startForgetful(t)
	admin := server.Admin(t)
	key := admin.WithToken(admin.Post("/v1/keys", J{"name": "Ada", "role": "admin"}).Expect(http.StatusCreated).Str("token"))
	key.Post("/v1/tenants/"+tenant.Name+"/endpoints", J{"url": "https://receiver.invalid/hook"}).Expect(http.StatusCreated)
	db.waitForgotten()
	server.Stop()
	requireRebuiltEqual(t, server, db.projections())
	db.exec(`UPDATE audit SET occurred_at = now() - interval '364 days' WHERE action = 'key.created'`)
	db.exec(`INSERT INTO audit (occurred_at, tenant, entry) SELECT now() - interval '366 days', tenant, entry FROM audit`)

	server.Restart(Env{"HOOKLINE_RETENTION": "0"})
	db.waitCount(2, "audit")
	require.Equal(t, []string{"key.created", "endpoint.created"}, fieldOfEach(key.List("/v1/audit"), "action"))

	server.Stop()
	server.Restart(Env{"HOOKLINE_AUDIT_RETENTION": "24h"})
	db.waitCount(1, "audit")
	server.Stop()
	server.Restart(Env{"HOOKLINE_AUDIT_RETENTION": ""}) // it is stored
	db.exec(`UPDATE audit SET occurred_at = now() - interval '25 hours'`)
	db.waitCount(0, "audit")
}

func TestCommandsMakeKeysAndTokensAndSayWhoDidWhat(t *testing.T) {
	s := newShell(t)
	made := s.run(0, "keys", "create", "Links of the shop", "--role", "portal", "--expires-in", "1h")
	key, id := strings.TrimSpace(made.Stdout()), regexp.MustCompile(`key_\w+`).FindString(made.Stderr())
	require.Regexp(t, `^https?://\S+/ui/portal\?token=hlp_\w+\n$`, s.run(0, "tokens", "create", "--scope", "read", "--subject", "u_7", "--api-key", key).Stdout())
	require.Regexp(t, id+` +Links of the shop +portal`, s.run(0, "keys", "--limit", "0").Stdout())
	require.Regexp(t, `Links of the shop \(`+id+`\) +token.created .* scope=read, subject=u_7`, s.run(0, "audit", "--action", "token.*").Stdout())

	s.run(0, "tokens", "revoke", gjson.Get(s.run(0, "tokens", "--json").Stdout(), "id").Str)
	require.Empty(t, s.List("/tokens"))
	s.run(0, "keys", "revoke", id)
	require.Contains(t, s.run(1, "tokens", "create", "--scope", "read", "--api-key", key).Stderr(), "revoked")
}
