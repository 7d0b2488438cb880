package httpapi

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/httpapi/internal/dashboard"
	"github.com/hookline/hookline/internal/fair"
)

// sessionRule keeps one tenant's visitors, whose every page asks the database, from taking its connections.
var sessionRule = fair.Rule{PerTenant: 2, MaxWaiting: readRule.MaxWaiting, MaxWait: turnPatience}

var (
	errSessionEnded = newProblem(http.StatusUnauthorized, api.CodeUnauthorized, "the session has ended: sign in again")
	errDeadLink     = newProblem(http.StatusUnauthorized, api.CodeUnauthorized, "the link has expired or was withdrawn: ask for a new one")
	errOnlyPublish  = newProblem(http.StatusForbidden, api.CodeForbidden, "this token can only publish. Use the admin key, or a read or manage token")
)

// sessions signs the dashboard's visitors in and out. A session stands for the key or token that
// started it without holding it, and is a row of the database, so ending it ends it on every node.
type sessions struct {
	server *server
	turns  *turns
}

// visitorKey holds a session's *knownToken, which is nil for the admin. Only a request
// that is made in process can have it, so a session is of no use to a client of the API.
type visitorKey struct{}

// SignIn implements dashboard.Sessions.
func (s *sessions) SignIn(ctx context.Context, key string) (ticket dashboard.Ticket, err error) {
	token, err := s.server.callers.identifyKey(ctx, key)
	if err == nil {
		ticket, err = s.start(ctx, token, time.Time{})
	}
	return ticket, s.refusal(ctx, err)
}

// OpenLink implements dashboard.Sessions.
func (s *sessions) OpenLink(ctx context.Context, secret string) (ticket dashboard.Ticket, err error) {
	token, err := s.tokenOfLink(ctx, secret)
	if err == nil {
		ticket, err = s.start(ctx, token, token.LinkExpiresAt)
	}
	return ticket, s.refusal(ctx, err)
}

func (s *sessions) tokenOfLink(ctx context.Context, secret string) (*knownToken, error) {
	hash, ownSecret := hashKey(secret), strings.HasPrefix(secret, linkPrefix)
	if ownSecret {
		var err error
		if hash, err = s.server.callers.tokenHashOfLink(ctx, hash); err != nil {
			return nil, err
		}
	} else if !strings.HasPrefix(secret, tokenPrefix) {
		return nil, errDeadLink
	}
	token, err := s.server.callers.liveToken(ctx, hash)
	switch {
	case err != nil:
		return nil, err
	case !ownSecret && token.LinkExpiresAt.IsZero(): // it was handed out when links held their token
		return token, nil
	case ownSecret && time.Now().Before(token.LinkExpiresAt):
		return token, nil
	default:
		return nil, errDeadLink
	}
}

// start makes a session that does not outlast notAfter, unless that is zero.
func (s *sessions) start(ctx context.Context, token *knownToken, notAfter time.Time) (dashboard.Ticket, error) {
	ticket, id := dashboard.Ticket{Secret: rand.Text()}, engine.TokenID{}
	if token != nil {
		switch {
		case token.Scope == engine.ScopePublish:
			return dashboard.Ticket{}, errOnlyPublish
		case !token.limiter.Allow():
			return dashboard.Ticket{}, errRateLimited
		}
		ticket.Tenant, ticket.Token, id = api.Tenant(token.Tenant), token.hash[:], token.ID
	}
	expiresAt := time.Now().Add(dashboard.SessionLifetime)
	if !notAfter.IsZero() && notAfter.Before(expiresAt) {
		expiresAt = notAfter
	}
	return ticket, s.query(ctx, ticket, func(ctx context.Context, hash catalog.SessionHash) error {
		return s.server.Store.Catalog.StartSession(ctx, hash, id, expiresAt)
	})
}

// Resume implements dashboard.Sessions.
func (s *sessions) Resume(ctx context.Context, ticket dashboard.Ticket) (context.Context, error) {
	var (
		token *knownToken
		err   error
	)
	if ticket.Token != nil {
		token, err = s.server.callers.liveToken(ctx, catalog.TokenHash(ticket.Token))
	}
	if err == nil {
		err = s.query(ctx, ticket, s.server.Store.Catalog.CheckSession)
	}
	if err != nil {
		return nil, s.refusal(ctx, err)
	}
	return context.WithValue(ctx, visitorKey{}, token), nil
}

// End implements dashboard.Sessions.
func (s *sessions) End(ctx context.Context, ticket dashboard.Ticket) error {
	return s.refusal(ctx, s.query(context.WithoutCancel(ctx), ticket, s.server.Store.Catalog.EndSession)) // the tab may be closed at once
}

// query names a session's row after its key or token too. So another admin key finds no row, and none tells of the key.
func (s *sessions) query(ctx context.Context, ticket dashboard.Ticket, run func(context.Context, catalog.SessionHash) error) error {
	done, err := s.turns.take(ctx, string(ticket.Tenant))
	if err != nil {
		return err
	}
	defer done()
	credential := ticket.Token
	if credential == nil {
		credential = s.server.callers.adminKey[:]
	}
	return run(ctx, sha256.Sum256(append([]byte(ticket.Secret), credential...)))
}

// refusal words an error as a route would.
func (s *sessions) refusal(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	if errors.Is(err, engine.ErrNotFound) {
		err = errSessionEnded
	}
	return new(s.server.problemFor(ctx, dashboard.Root, err).Problem)
}
