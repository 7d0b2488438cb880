package httpapi

import (
	"context"
	"time"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/httpapi/internal/dashboard"
	"github.com/hookline/hookline/internal/service"
)

// sessions gives the dashboard the service's sessions, with errors worded as a route would.
type sessions struct{ *restAPI }

// visitorKey holds a session's service.Caller. Only a request that is made
// in process can have it, so a session is of no use to a client of the API.
type visitorKey struct{}

// SignIn implements dashboard.Sessions.
func (s sessions) SignIn(ctx context.Context, key string) (dashboard.Ticket, error) {
	ticket, err := s.Service.SignIn(ctx, key, time.Now().Add(dashboard.SessionLifetime))
	return showTicket(ticket), s.refusal(ctx, err)
}

// OpenLink implements dashboard.Sessions.
func (s sessions) OpenLink(ctx context.Context, secret string) (dashboard.Ticket, error) {
	ticket, err := s.Service.OpenLink(ctx, secret, time.Now().Add(dashboard.SessionLifetime))
	return showTicket(ticket), s.refusal(ctx, err)
}

// Resume implements dashboard.Sessions.
func (s sessions) Resume(ctx context.Context, ticket dashboard.Ticket) (context.Context, error) {
	visitor, err := s.Service.Resume(ctx, readTicket(ticket))
	if err != nil {
		return nil, s.refusal(ctx, err)
	}
	return context.WithValue(ctx, visitorKey{}, visitor), nil
}

// End implements dashboard.Sessions.
func (s sessions) End(ctx context.Context, ticket dashboard.Ticket) error {
	return s.refusal(ctx, s.Service.SignOut(ctx, readTicket(ticket)))
}

func (s sessions) refusal(ctx context.Context, err error) error {
	if err == nil {
		return nil
	}
	return new(s.problemFor(ctx, dashboard.Root, err).Problem)
}

func showTicket(t service.Ticket) dashboard.Ticket {
	return dashboard.Ticket{Secret: t.Secret, Token: t.Token, Tenant: api.Tenant(t.Tenant), ReturnURL: t.ReturnURL}
}

func readTicket(t dashboard.Ticket) service.Ticket {
	return service.Ticket{Secret: t.Secret, Token: t.Token, Tenant: engine.Tenant(t.Tenant)}
}
