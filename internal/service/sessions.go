package service

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"strings"
	"time"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
)

// Ticket is what a visitor holds of a session. A session stands for the key or token that
// started it without holding it, and is a row of the database, so ending it ends it on every node.
type Ticket struct {
	Secret string
	// Token is the hash of the session's token or named key, and nil for the root key. Tenant is a token's.
	Token  []byte
	Tenant engine.Tenant
	// ReturnURL is the token's. The visitor keeps it, to be led back when the token is gone.
	ReturnURL string
}

// SignIn starts a session with a key that may read, or with a read or manage token.
func (s *Service) SignIn(ctx context.Context, key string, expiresAt time.Time) (Ticket, error) {
	caller, err := s.Identify(ctx, key)
	if err != nil {
		return Ticket{}, err
	}
	return s.startSession(ctx, caller, expiresAt)
}

// OpenLink starts a session with the secret of a portal link, which it does not outlast.
func (s *Service) OpenLink(ctx context.Context, secret string, expiresAt time.Time) (Ticket, error) {
	token, err := s.tokenOfLink(ctx, secret)
	if err != nil {
		return Ticket{}, sessionError(err)
	}
	if !token.LinkExpiresAt.IsZero() && token.LinkExpiresAt.Before(expiresAt) {
		expiresAt = token.LinkExpiresAt
	}
	return s.startSession(ctx, Caller{token: token}, expiresAt)
}

func (s *Service) tokenOfLink(ctx context.Context, secret string) (*knownToken, error) {
	hash, ownSecret := hashKey(secret), strings.HasPrefix(secret, linkPrefix)
	if ownSecret {
		var err error
		if hash, err = s.callers.tokenHashOfLink(ctx, hash); err != nil {
			return nil, err
		}
	} else if !strings.HasPrefix(secret, tokenPrefix) {
		return nil, ErrDeadLink
	}
	token, err := s.callers.liveToken(ctx, hash)
	switch {
	case err != nil:
		return nil, err
	case !ownSecret && token.LinkExpiresAt.IsZero(): // it was handed out when links held their token
		return token, nil
	case ownSecret && time.Now().Before(token.LinkExpiresAt):
		return token, nil
	default:
		return nil, ErrDeadLink
	}
}

func (s *Service) startSession(ctx context.Context, caller Caller, expiresAt time.Time) (Ticket, error) {
	ticket := Ticket{Secret: rand.Text()}
	switch credential := caller.credential(); {
	case credential == nil && caller.admin:
	case credential == nil: // a ticket without a token is the root key's
		return Ticket{}, ErrOnlyMetrics
	case credential.Scope == engine.ScopePublish:
		return Ticket{}, ErrOnlyPublish
	case credential.Role == engine.RolePortal:
		return Ticket{}, ErrOnlyLinks
	case !caller.withinRate():
		return Ticket{}, ErrRateLimited
	default:
		ticket.Tenant, ticket.Token, ticket.ReturnURL = credential.Tenant, credential.hash[:], credential.ReturnURL
	}
	ctx = catalog.WithCall(ctx, catalog.Call{Actor: caller.actor()})
	return ticket, s.withSession(ctx, ticket, func(hash catalog.SessionHash) error {
		if err := s.checkAuditRoom(ctx, caller); err != nil {
			return err
		}
		return s.store.Catalog.StartSession(ctx, hash, ticket.Tenant, caller.credentialID(), expiresAt)
	})
}

// Resume returns whose a session is.
func (s *Service) Resume(ctx context.Context, ticket Ticket) (caller Caller, err error) {
	if caller.admin = ticket.Token == nil; !caller.admin {
		caller, err = s.callers.caller(ctx, catalog.TokenHash(ticket.Token))
	}
	if err == nil {
		err = s.withSession(ctx, ticket, func(hash catalog.SessionHash) error { return s.store.Catalog.CheckSession(ctx, hash) })
	}
	if err != nil {
		return Caller{}, err
	}
	return caller, nil
}

// SignOut ends a session, even if the visitor does not wait for that.
func (s *Service) SignOut(ctx context.Context, ticket Ticket) error {
	ctx = context.WithoutCancel(ctx)
	return s.withSession(ctx, ticket, func(hash catalog.SessionHash) error { return s.store.Catalog.EndSession(ctx, hash) })
}

// withSession names a session's row after its key or token too. So another admin key finds no row, and none tells of the key.
func (s *Service) withSession(ctx context.Context, ticket Ticket, query func(catalog.SessionHash) error) error {
	done, err := s.turns[sessionTurn].take(ctx, string(ticket.Tenant))
	if err != nil {
		return err
	}
	defer done()
	credential := ticket.Token
	if credential == nil {
		credential = s.callers.adminKey[:]
	}
	return sessionError(query(sha256.Sum256(append([]byte(ticket.Secret), credential...))))
}

func sessionError(err error) error {
	if errors.Is(err, engine.ErrNotFound) {
		return ErrSessionEnded
	}
	return err
}
