package main

import (
	"cmp"
	"context"
	"errors"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/client"
	"github.com/hookline/hookline/internal/convert"
)

type tokensCommand struct {
	List   listTokens  `cmd:"" default:"withargs" help:"List tokens: a tenant's, or all."`
	Create createToken `cmd:"" help:"Create a token, and print it or its portal link this once."`
	Revoke revokeToken `cmd:"" help:"Revoke a token, with its link and sessions."`
}

type listTokens struct{ listFlags }

func (c *listTokens) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	list := server.ListAllTokens()
	if server.tenant != "" {
		list = server.ListTokens(server.tenant)
	}
	return printList(ctx, &c.listFlags, list, []string{"ID", "TENANT", "SCOPE", "NAME", "SUBJECT", "CREATED", "EXPIRES"}, func(t *api.Token) []string {
		return []string{t.ID.String(), string(convert.ValueOr(t.Tenant, "")), string(t.Scope), t.Name, t.Subject, localTime(&t.CreatedAt), localTime(t.ExpiresAt)}
	})
}

type createToken struct {
	Scope      api.Scope     `required:"" placeholder:"SCOPE" help:"publish, read or manage."`
	Name       string        `placeholder:"NAME" help:"Tells it apart in the list."`
	Subject    string        `placeholder:"ID" help:"The id of the customer's own user, for the audit trail."`
	ExpiresIn  *api.Duration `placeholder:"DURATION" help:"Such as 1h. Default: it lasts until it is revoked, and its link 7 days."`
	Link       bool          `help:"Print the portal link, not the token. A portal key gets nothing else."`
	ReturnURL  string        `name:"return-url" placeholder:"URL" help:"Where the portal leads back to."`
	AllTenants bool          `help:"Make one that publishes for all tenants."`
	clientSettings
}

func (c *createToken) Run(ctx context.Context) error {
	connect := c.connectToTenant
	if c.AllTenants {
		connect = c.connect
	}
	server, err := connect()
	if err != nil {
		return err
	}
	request := api.TokenRequest{Scope: c.Scope, Name: c.Name, Subject: c.Subject, ExpiresIn: c.ExpiresIn, ReturnURL: c.ReturnURL}
	token, err := show(func(record client.CallOption) (*api.Token, error) {
		if c.AllTenants {
			return server.CreateGlobalToken(ctx, request, record)
		}
		return server.CreateToken(ctx, server.tenant, request, record)
	})
	switch {
	case err != nil:
		return err
	case c.JSON:
		return printJSON(token.raw)
	default:
		return printOnce(token.value.ID, c.secretOf(token.value))
	}
}

func (c *createToken) secretOf(token *api.Token) string {
	if c.Link {
		return token.PortalURL
	}
	return cmp.Or(token.Token, token.PortalURL)
}

// Validate implements kong's hook.
func (c *createToken) Validate() error {
	if c.Link && c.Scope == api.ScopePublish {
		return errors.New("a token that only publishes has no portal link: use --scope read or manage")
	}
	return nil
}

type revokeToken struct {
	ID api.TokenID `arg:"" help:"The token's id, as in the list."`
	clientSettings
}

func (c *revokeToken) Run(ctx context.Context) error {
	server, err := c.connect()
	if err != nil {
		return err
	}
	return c.printRevoked(c.ID, server.RevokeAnyToken(ctx, c.ID))
}
