package httpapi

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/api"
	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
	"github.com/hookline/hookline/internal/input"
)

const (
	keyHeader = "Idempotency-Key"
	// settlePatience bounds noting how a try ended, which is done also for a client that has left.
	settlePatience = 5 * time.Second
)

var (
	errKeyReused = newProblem(http.StatusConflict, api.CodeIdempotencyConflict,
		"it was used on this route with another body: repeat that, or use a new key").about(keyHeader)
	errTooManyKeys = newProblem(http.StatusTooManyRequests, api.CodeRateLimited,
		"a tenant's tokens may use %d in 24 hours: wait, or leave it out", catalog.MaxTokenClaims).about(keyHeader)
)

// serveOnce gives all tries of a request one effect and one reply. See eventstore.Claim.
func (a *server) serveOnce(w http.ResponseWriter, request *http.Request, handler http.HandlerFunc) {
	claim, err := a.claim(request)
	if err != nil {
		a.fail(w, request, err)
		return
	}
	if reply := claim.Reply(); reply != nil {
		if reply.ETag != "" {
			w.Header().Set("ETag", reply.ETag)
		}
		writeJSON(w, reply.Status, reply.Body)
		return
	}
	call := catalog.CallOf(request.Context())
	call.Claim = claim
	held := &heldReply{header: w.Header(), status: http.StatusOK}
	handler(held, request.WithContext(catalog.WithCall(request.Context(), call)))

	// If this fails, the next try finds its way to the same end.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(request.Context()), settlePatience)
	defer cancel()
	switch {
	case !claim.Used() || held.status/100 == 4:
		_ = a.Store.Catalog.Release(ctx, claim)
	case held.status/100 == 2:
		_ = a.Store.Catalog.Answer(ctx, claim, &catalog.Reply{Status: held.status, ETag: w.Header().Get("ETag"), Body: held.Bytes()})
	}
	w.WriteHeader(held.status)
	_, _ = held.WriteTo(w)
}

// claim binds the key to its caller and path, so that nobody gets another's reply.
func (a *server) claim(request *http.Request) (*catalog.Claim, error) {
	keys := request.Header.Values(keyHeader)
	if len(keys) > 1 {
		return nil, input.Repeated(keyHeader)
	}
	if err := engine.ValidateLabel(keyHeader, keys[0]); err != nil {
		return nil, err
	}
	ctx := request.Context()
	key := sha256.Sum256(fmt.Appendf(nil, "%s %q %q", catalog.CallOf(ctx).Token, request.URL.Path, keys[0]))
	// A client may write the same fields in another order. What is not JSON is for the handler to refuse.
	body, err := jsontext.AppendFormat(nil, bodyText(ctx), jsontext.ReorderRawObjects(true))
	if err != nil {
		body = bodyText(ctx)
	}
	claim, err := a.Store.Catalog.Claim(ctx, engine.Tenant(request.PathValue("tenant")), key, sha256.Sum256(body))
	switch {
	case errors.Is(err, engine.ErrIdempotencyConflict):
		return nil, errKeyReused
	case errors.Is(err, catalog.ErrTooManyClaims):
		return nil, errTooManyKeys
	default:
		return claim, err
	}
}

// heldReply keeps a reply from the client until it is stored.
type heldReply struct {
	bytes.Buffer
	header http.Header
	status int
}

func (r *heldReply) Header() http.Header    { return r.header }
func (r *heldReply) WriteHeader(status int) { r.status = status }
