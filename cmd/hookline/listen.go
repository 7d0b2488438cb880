package main

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/hookline/hookline"
	"github.com/hookline/hookline/engine"
)

type listenCommand struct {
	Listen     string `default:"127.0.0.1:9000" help:"Address to receive at."`
	Secret     string `env:"HOOKLINE_SECRET" help:"The endpoint's secret, or its public key (whpk_...). Default: a new secret, which is printed."`
	SecretFile string `env:"HOOKLINE_SECRET_FILE" placeholder:"PATH" help:"File that holds it."`
	Status     int    `default:"200" help:"Status to answer a verified webhook with, for trying out failures."`
}

func (c *listenCommand) Run(ctx context.Context) error {
	if c.Status < 200 || c.Status > 599 {
		return errors.New("--status is not a final HTTP status: set it between 200 and 599")
	}
	secret, err := secretSetting("HOOKLINE_SECRET", c.Secret, c.SecretFile)
	if err != nil {
		return err
	}
	if secret == "" {
		secret = string(newSecret())
		fmt.Println("Give the endpoint this secret:", secret)
	}
	verify, err := newVerifier(secret)
	if err != nil {
		return err
	}
	listener, err := listen(ctx, c.Listen, "--listen")
	if err != nil {
		return err
	}
	fmt.Println("Receiving at", localURL(listener.Addr().String()))
	web := (&receiver{verify: verify, status: c.Status, out: os.Stdout}).server()
	defer context.AfterFunc(ctx, func() { _ = web.Close() })()
	if err := web.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func newSecret() engine.Secret {
	var random [32]byte
	_, _ = rand.Read(random[:]) // it never fails
	return engine.NewSecret(random)
}

type verifier func(body []byte, header http.Header) error

// newVerifier checks HMAC signatures with the Standard Webhooks library, as a customer's receiver would.
func newVerifier(secret string) (verifier, error) {
	if encoded, public := strings.CutPrefix(secret, "whpk_"); public {
		key, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil || len(key) != ed25519.PublicKeySize {
			return nil, errors.New("the public key is not whpk_ and 32 bytes in base64: copy public_key from the endpoint")
		}
		return func(body []byte, header http.Header) error { return verifyEd25519(key, body, header) }, nil
	}
	key := []byte(secret)
	if encoded, prefixed := strings.CutPrefix(secret, "whsec_"); prefixed {
		var err error
		if key, err = engine.DecodeKey(encoded); err != nil || len(key) == 0 {
			return nil, errors.New("the secret is not base64 after whsec_: copy it again from the reply that created the endpoint")
		}
	}
	webhook, err := standardwebhooks.NewWebhookRaw(key)
	return webhook.Verify, err
}

func verifyEd25519(key ed25519.PublicKey, body []byte, header http.Header) error {
	const tolerance = 5 * time.Minute
	timestamp := header.Get("Webhook-Timestamp")
	if seconds, err := strconv.ParseInt(timestamp, 10, 64); err != nil || time.Since(time.Unix(seconds, 0)).Abs() > tolerance {
		return errors.New("webhook-timestamp is missing, or more than five minutes off")
	}
	signed := append([]byte(header.Get("Webhook-Id")+"."+timestamp+"."), body...)
	for field := range strings.FieldsSeq(header.Get("Webhook-Signature")) {
		if signature, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(field, "v1a,")); err == nil && ed25519.Verify(key, signed, signature) {
			return nil
		}
	}
	return errors.New("no matching signature found")
}

// receiver verifies and prints webhooks.
type receiver struct {
	verify verifier
	status int
	out    io.Writer
	// verified, if set, is told the id of each verified webhook.
	verified func(id string)
}

func (r *receiver) server() *http.Server {
	return &http.Server{Handler: r, ReadHeaderTimeout: connectTimeout, ReadTimeout: time.Minute}
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	const envelopeBytes = 4096
	id, now := request.Header.Get("Webhook-Id"), time.Now().Format(time.TimeOnly)
	body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, hookline.LargestPayload+envelopeBytes))
	if err == nil {
		err = r.verify(body, request.Header)
	}
	if err != nil {
		fmt.Fprint(r.out, printable(fmt.Sprintf("%s  %s  REFUSED: %v\n", now, id, err)))
		http.Error(w, "the signature could not be verified", http.StatusUnauthorized)
		return
	}
	fmt.Fprint(r.out, printable(fmt.Sprintf("%s  %s  signature verified\n%s\n", now, id, body)))
	w.WriteHeader(r.status)
	if r.verified != nil {
		r.verified(id)
	}
}
