package engine

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

const (
	maxScopes             = 64
	maxOAuth2Length       = 1024
	maxClientSecretLength = 4096

	// TokenURLField names the token URL in errors.
	TokenURLField     = "oauth2.token_url"     //nolint:gosec // a field's name
	clientSecretField = "oauth2.client_secret" //nolint:gosec // a field's name
)

// OAuth2 holds the client credentials with which an endpoint gets its bearer token. Its JSON is a stored format.
type OAuth2 struct {
	TokenURL     string   `json:"token_url"`
	ClientID     string   `json:"client_id"`
	ClientSecret string   `json:"client_secret"`
	Scopes       []string `json:"scopes,omitempty"`
	Audience     string   `json:"audience,omitempty"`
}

// Equal takes nil for none.
func (o *OAuth2) Equal(other *OAuth2) bool {
	if o == nil || other == nil {
		return o == other
	}
	return o.TokenURL == other.TokenURL && o.ClientID == other.ClientID && o.ClientSecret == other.ClientSecret &&
		slices.Equal(o.Scopes, other.Scopes) && o.Audience == other.Audience
}

// URL returns the token URL, or "" for nil.
func (o *OAuth2) URL() string {
	if o == nil {
		return ""
	}
	return o.TokenURL
}

func (o *OAuth2) masked() *OAuth2 {
	if o == nil {
		return nil
	}
	shown := *o
	shown.ClientSecret = Mask
	return &shown
}

// sentSecrets returns the client secret in each form in which the token server gets it.
func (o *OAuth2) sentSecrets() []string {
	if o == nil {
		return nil
	}
	return []string{o.ClientSecret, basicCredentials(url.UserPassword(url.QueryEscape(o.ClientID), url.QueryEscape(o.ClientSecret)))}
}

// setOAuth2 takes credentials as they were typed. Their secret buys tokens for the
// receiver, so it follows neither the token URL nor the receiver's to another host.
func (d *Details) setOAuth2(given *OAuth2, previous *Details) error {
	if d.OAuth2 = nil; given == nil {
		return nil
	}
	o := &OAuth2{
		TokenURL: strings.TrimSpace(given.TokenURL), ClientID: strings.TrimSpace(given.ClientID), ClientSecret: strings.TrimSpace(given.ClientSecret),
		Scopes: strings.Fields(strings.Join(given.Scopes, " ")), Audience: strings.TrimSpace(given.Audience),
	}
	if err := o.validate(); err != nil {
		return err
	}
	switch {
	case o.ClientSecret != Mask:
		if err := refuseMask(clientSecretField, o.ClientSecret); err != nil {
			return err
		}
	case previous.OAuth2 == nil:
		return refuse(clientSecretField, "this is a mask, and the endpoint has no client secret for it to stand for: give the real value")
	case !previous.SecretMayFollow(d.URL, o.TokenURL):
		return refuse(clientSecretField,
			"the saved secret does not follow the URL or the token URL to another host or port, or to plain HTTP: give it again, or remove OAuth2")
	default:
		o.ClientSecret = previous.OAuth2.ClientSecret
	}
	d.OAuth2 = o
	return nil
}

// SecretMayFollow reports whether the saved client secret may serve another receiver and token URL.
func (d *Details) SecretMayFollow(address, tokenURL string) bool {
	return d.MayFollow(address) && d.hasTokenServer(tokenURL)
}

func (d *Details) hasTokenServer(tokenURL string) bool {
	return d.OAuth2 != nil && splitURL(tokenURL).mayInherit(splitURL(d.OAuth2.TokenURL))
}

func (o *OAuth2) validate() error {
	address, err := parseEndpointURL(o.TokenURL)
	switch {
	case o.TokenURL == "":
		return refuse(TokenURLField, `it is required: give a URL such as "https://auth.example.com/oauth/token"`)
	case err != nil:
		return AboutTokenURL(err)
	case address.User != nil:
		return refuse(TokenURLField, "remove the user and password, and give them as the client's id and secret")
	case o.ClientID == "":
		return refuse("oauth2.client_id", "it is required: give the id that the token server has issued")
	case o.ClientSecret == "":
		return refuse(clientSecretField, "it is required: give the secret that the token server has issued")
	case len(o.Scopes) > maxScopes:
		return refuse("oauth2.scopes", "list at most %d scopes", maxScopes)
	}
	for i, scope := range o.Scopes {
		if err := validateLabel(fmt.Sprintf("oauth2.scopes[%d]", i), scope); err != nil {
			return err
		}
	}
	return cmp.Or(
		validateLine("oauth2.client_id", o.ClientID, maxOAuth2Length),
		validateLine(clientSecretField, o.ClientSecret, maxClientSecretLength),
		validateLine("oauth2.audience", o.Audience, maxOAuth2Length),
	)
}

// AboutTokenURL makes the fault of a URL, if there is one, that of the token URL.
func AboutTokenURL(err error) error {
	if fault, ok := errors.AsType[*FieldError](err); ok {
		return &FieldError{Field: TokenURLField, Remedy: strings.ReplaceAll(fault.Remedy, "example.com/webhooks", "auth.example.com/oauth/token")}
	}
	return err
}
