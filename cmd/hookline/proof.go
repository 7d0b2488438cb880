package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"
	"unicode/utf8"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
)

// proofFlags set an endpoint's oauth2 and tls.
type proofFlags struct {
	TokenURL     string   `name:"oauth2-token-url" group:"OAuth2" placeholder:"URL" help:"Send a bearer token from here."`
	ClientID     string   `name:"oauth2-client-id" group:"OAuth2" placeholder:"ID" help:"The client's id."`
	ClientSecret string   `name:"oauth2-client-secret" group:"OAuth2" placeholder:"SECRET" help:"The client's secret, or @FILE."`
	Scopes       []string `name:"oauth2-scopes" group:"OAuth2" placeholder:"SCOPE" help:"The scopes to ask for."`
	Audience     string   `name:"oauth2-audience" group:"OAuth2" placeholder:"AUDIENCE" help:"The audience to ask for."`

	CA          string `name:"tls-ca" group:"TLS" placeholder:"FILE" help:"Trust only the authorities in this PEM file."`
	Certificate string `name:"tls-certificate" group:"TLS" placeholder:"FILE" help:"Show this client certificate, with its chain. The file may hold the key too."`
	Key         string `name:"tls-key" group:"TLS" placeholder:"FILE" help:"The certificate's key, not encrypted."`
}

// fields has those that were given, with the content of their files.
func (f *proofFlags) fields() (fields api.EndpointFields, err error) {
	read := func(flag, name string) string {
		if name == "" {
			return ""
		}
		text, readErr := readTextFile(strings.TrimPrefix(name, "@"))
		if readErr != nil {
			err = cmp.Or(err, fmt.Errorf("--%s: %w", flag, readErr))
		}
		return text
	}
	secret := f.ClientSecret
	if strings.HasPrefix(secret, "@") {
		secret = read("oauth2-client-secret", secret)
	}
	if f.TokenURL+f.ClientID+secret+f.Audience != "" || f.Scopes != nil {
		fields.OAuth2 = &api.OAuth2Fields{TokenURL: f.TokenURL, ClientID: f.ClientID, ClientSecret: secret, Scopes: f.Scopes, Audience: f.Audience}
	}
	if f.CA+f.Certificate+f.Key != "" {
		fields.TLS = &api.TLSFields{CA: read("tls-ca", f.CA), Certificate: read("tls-certificate", f.Certificate), Key: read("tls-key", f.Key)}
	}
	return fields, err
}

// addTo returns a JSON object with the flags' fields over its own. Its nulls stay.
func (f *proofFlags) addTo(object []byte) ([]byte, error) {
	fields, err := f.fields()
	if err != nil || (fields.OAuth2 == nil && fields.TLS == nil) {
		return object, err
	}
	if object[0] != '{' { // merging would drop it
		return nil, errors.New("the patch is not a JSON object")
	}
	flags, _ := json.Marshal(fields) //nolint:gosec // it is sent to be stored
	return jsonpatch.MergeMergePatches(object, flags)
}

// readTextFile never quotes the name, since a secret may have been given in its place.
func readTextFile(name string) (string, error) {
	file, err := openInput(name)
	if err != nil {
		return "", fmt.Errorf("give the name of a file that can be read: %w", errors.Unwrap(err))
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(asUTF8(file), engine.MaxPEMBytes+1))
	switch text := string(content); {
	case err != nil:
		return "", err
	case len(text) > engine.MaxPEMBytes:
		return "", fmt.Errorf("the file is larger than %d KiB: keep only what is needed", engine.MaxPEMBytes>>10)
	case strings.TrimSpace(text) == "":
		return "", errors.New("the file is empty")
	case !utf8.ValidString(text) && !strings.Contains(text, "-----BEGIN"): // notes around a block may be in any encoding
		return "", errors.New(`the file is not text: if it is DER or PKCS #12, make PEM of it with "openssl x509", "openssl pkey" or "openssl pkcs12 -nodes"`)
	default:
		return text, nil
	}
}

func printExpiry(tls *api.TLS) {
	if tls != nil {
		fmt.Println("\nIts certificates are valid until", tls.ExpiresAt.Local().Format(time.DateOnly)+".")
	}
}
