package httpapi

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
)

func withDashboard(options *setup) { options.web.SessionKeys = [][32]byte{{1}} }

// visit asks for a page with a session's cookie, and returns the status and the session that it is given, if any.
func (f *fixture) visit(method, path, session string, form url.Values) (status int, started string) {
	f.t.Helper()
	request, err := http.NewRequest(method, f.url+strings.TrimPrefix(path, f.server.PublicURL), strings.NewReader(form.Encode()))
	require.NoError(f.t, err)
	request.Header = http.Header{"Cookie": {"hookline_session=" + session}, "Content-Type": {"application/x-www-form-urlencoded"}}
	answer, err := http.DefaultTransport.RoundTrip(request)
	require.NoError(f.t, err)
	defer answer.Body.Close()
	_, _ = io.Copy(io.Discard, answer.Body)
	for _, cookie := range answer.Cookies() {
		if cookie.Name == "hookline_session" {
			started = cookie.Value
		}
	}
	return answer.StatusCode, started
}

func (f *fixture) signIn(key string) (session string) {
	f.t.Helper()
	_, session = f.visit(http.MethodPost, "/ui/sign-in", "", url.Values{"key": {key}})
	return session
}

func (f *fixture) openLink(link string) (session string) {
	f.t.Helper()
	_, session = f.visit(http.MethodGet, link, "", nil)
	return session
}

func (f *fixture) admits(session string) bool {
	f.t.Helper()
	require.NotEmpty(f.t, session)
	status, _ := f.visit(http.MethodGet, "/ui/tenants/acme/messages", session, nil)
	require.Contains(f.t, []int{http.StatusOK, http.StatusSeeOther}, status)
	return status == http.StatusOK
}

//nolint:thelper // the functions given to run are subtests
func TestSessions(t *testing.T) {
	t.Parallel()
	f := newFixture(t, withDashboard)
	database := f.connect()
	change := func(statement string, args ...any) {
		_, err := database.Exec(t.Context(), statement, args...)
		require.NoError(t, err)
	}
	run := f.subtests(t)

	run("a link and its session cannot call the API", func(t *testing.T, f *fixture) {
		token := f.createToken(acme, `{"scope":"manage"}`)
		assert.NotContains(t, token.PortalURL, strings.TrimPrefix(token.Token, "hlt_"))
		_, secret, _ := strings.Cut(token.PortalURL, "token=")
		session := f.openLink(token.PortalURL)
		assert.True(t, f.admits(session))
		for _, key := range []string{"", secret, "hlt_" + strings.TrimPrefix(secret, "hlp_"), session} {
			f.as(key).call(http.MethodGet, acme+"/messages", "", "Cookie", "hookline_session="+session).
				refused(http.StatusUnauthorized, api.CodeUnauthorized, "")
			assert.Empty(t, f.signIn(key))
		}
		assert.Contains(t, f.as(secret).get("/v1/me").body, "portal link")
		assert.Empty(t, f.openLink("/ui/portal?token="+token.Token), "a token does not belong in a link")

		f.peer().delete(acme + "/tokens/" + token.ID.String()).is(http.StatusNoContent)
		assert.False(t, f.admits(session))
		assert.Empty(t, f.openLink(token.PortalURL))
	})

	run("a link lasts 7 days unless an expiry was asked for", func(t *testing.T, f *fixture) {
		asked := f.createToken(acme, `{"scope":"read","expires_in":"30d"}`)
		assert.Equal(t, asked.ExpiresAt, asked.PortalExpiresAt)
		token := f.createToken(acme, `{"scope":"read"}`)
		assert.Nil(t, token.ExpiresAt)
		assert.Equal(t, 7*24*time.Hour, token.PortalExpiresAt.Sub(token.CreatedAt))

		change(`UPDATE hookline.portal_links SET expires_at = now() + '1h' WHERE token_id = $1`, storedID(t, token.ID))
		session := f.openLink(token.PortalURL)
		assert.True(t, f.admits(session))
		change(`WITH links AS (UPDATE hookline.portal_links SET expires_at = expires_at - interval '1h' WHERE token_id = $1)
			UPDATE hookline.sessions SET expires_at = expires_at - interval '1h' WHERE token_id = $1`, storedID(t, token.ID))
		later := f.peer()
		assert.False(t, later.admits(session), "a session does not outlast its link")
		assert.Empty(t, later.openLink(token.PortalURL))
		later.as(token.Token).get(acme + "/messages").is(http.StatusOK)
		assert.True(t, later.admits(later.signIn(token.Token)))
	})

	run("a link that holds its token opens until that is revoked", func(t *testing.T, f *fixture) {
		token, publisher := f.createToken(acme, `{"scope":"read"}`), f.createToken(acme, `{"scope":"publish"}`)
		change(`DELETE FROM hookline.portal_links WHERE token_id = $1`, storedID(t, token.ID))
		session := f.openLink("/ui/portal?token=" + token.Token)
		assert.True(t, f.admits(session))
		assert.Empty(t, f.openLink("/ui/portal?token="+publisher.Token))
		f.delete(acme + "/tokens/" + token.ID.String()).is(http.StatusNoContent)
		assert.False(t, f.admits(session))
	})

	run("signing out ends a copy on every node, and no other session", func(t *testing.T, f *fixture) {
		token, elsewhere := f.createToken(acme, `{"scope":"read"}`), f.peer()
		for _, start := range []func() string{
			func() string { return f.signIn(adminKey) }, func() string { return f.signIn(token.Token) }, func() string { return f.openLink(token.PortalURL) },
		} {
			session, replaced, other := start(), start(), start()
			require.True(t, elsewhere.admits(session))
			f.visit(http.MethodPost, "/ui/sign-out", session, nil)
			f.visit(http.MethodPost, "/ui/sign-in", replaced, url.Values{"key": {token.Token}})
			assert.Equal(t, []bool{false, false, false, true},
				[]bool{f.admits(session), elsewhere.admits(session), elsewhere.admits(replaced), elsewhere.admits(other)})
		}
	})

	run("one link's sessions are bounded, and end no one else's", func(t *testing.T, f *fixture) {
		token, admin := f.createToken(acme, `{"scope":"read"}`), f.signIn(adminKey)
		oldest, second := f.openLink(token.PortalURL), f.openLink(token.PortalURL)
		const add = `INSERT INTO hookline.sessions (hash, token_id, expires_at)
			SELECT uuid_send(gen_random_uuid()), $1, now() + $2::interval FROM generate_series(1, $3)`
		change(add, storedID(t, token.ID), "1h", catalog.MaxSessions-2)
		change(add, nil, "-1s", 10)
		newest := f.openLink(token.PortalURL)
		assert.Equal(t, []bool{false, true, true, true}, []bool{f.admits(oldest), f.admits(second), f.admits(newest), f.admits(admin)})
		var own, expired int
		require.NoError(t, database.QueryRow(t.Context(), `SELECT count(*) FILTER (WHERE token_id = $1), count(*) FILTER (WHERE expires_at < now())
			FROM hookline.sessions`, storedID(t, token.ID)).Scan(&own, &expired))
		assert.Equal(t, []int{catalog.MaxSessions, 0}, []int{own, expired})

		change(add, nil, "1h", catalog.MaxSessions)
		assert.Equal(t, []bool{true, false, true}, []bool{f.admits(f.signIn(adminKey)), f.admits(admin), f.admits(second)})
	})

	run("signing out does not pretend while the database fails", func(t *testing.T, f *fixture) {
		session := f.signIn(adminKey)
		change(`ALTER TABLE hookline.sessions RENAME TO unreachable`)
		status, _ := f.visit(http.MethodPost, "/ui/sign-out", session, nil)
		change(`ALTER TABLE hookline.unreachable RENAME TO sessions`)
		assert.Equal(t, http.StatusServiceUnavailable, status)
	})
}

func storedID(t *testing.T, shown api.TokenID) (id engine.TokenID) {
	t.Helper()
	require.NoError(t, id.UnmarshalText([]byte(shown)))
	return id
}
