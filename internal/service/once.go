package service

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/catalog"
)

// settleTimeout bounds noting how a try ended, which is done also for a client that has left.
const settleTimeout = 5 * time.Second

// Try is one sending of a request that has an idempotency key.
type Try struct {
	// Target names what the request does and to what, as its path would.
	Target string
	Key    string
	Body   []byte
}

// Outcome is how a try ended. The zero Outcome says that nobody knows whether it changed anything.
type Outcome struct {
	// Reply, of a success, is what later tries get.
	Reply *catalog.Reply
	// Refused says that it changed nothing.
	Refused bool
}

// Once gives all tries of a request one effect and one reply; see catalog.Claim.
// It returns the reply of an earlier try, or else calls run, which does the call's use case.
func (c *Call) Once(ctx context.Context, try Try, run func() Outcome) (earlier *catalog.Reply, err error) {
	if ctx, err = c.beginAcross(ctx, c.action); err != nil {
		return nil, err
	}
	// The key is bound to its caller and target, so that nobody gets another's reply.
	key := sha256.Sum256(fmt.Appendf(nil, "%s %q %q", c.caller.credentialID(), try.Target, try.Key))
	// A client may write the same fields in another order. What is not JSON is for run to refuse.
	body, err := jsontext.AppendFormat(nil, try.Body, jsontext.ReorderRawObjects(true))
	if err != nil {
		body = try.Body
	}
	claim, err := c.service.store.Catalog.Claim(ctx, c.tenant, key, sha256.Sum256(body))
	switch {
	case errors.Is(err, engine.ErrIdempotencyConflict):
		return nil, ErrKeyReused
	case err != nil:
		return nil, err
	case claim.Reply() != nil:
		return claim.Reply(), nil
	}
	c.claim = claim
	outcome := run()
	c.claim = nil

	// If this fails, the next try finds its way to the same end.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), settleTimeout)
	defer cancel()
	switch {
	case !claim.Used() || outcome.Refused:
		_ = c.service.store.Catalog.Release(ctx, claim)
	case outcome.Reply != nil:
		_ = c.service.store.Catalog.Answer(ctx, claim, outcome.Reply)
	}
	return nil, nil
}
