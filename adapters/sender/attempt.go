package sender

import (
	"context"
	"net/url"
	"time"

	"github.com/hookline/hookline/engine"
)

// peer is whom a request goes to.
type peer byte

const (
	toReceiver peer = iota
	// toTokenServer is on the receiver's host.
	toTokenServer
	// toRemoteTokenServer is not, and may be a public service although the receiver has a private authority.
	toRemoteTokenServer
)

// attempt is one request of a call of Send. Its clock stands still while it waits for its
// tenant's turn, because the receiver has no part in that.
type attempt struct {
	request   *engine.Request
	peer      peer
	target    *url.URL
	route     route
	userAgent string

	// ctx ends when the clock runs out.
	ctx     context.Context
	timer   *time.Timer
	started time.Time
	queued  time.Duration

	// connection is the one that it holds, or held last.
	connection *connection
	// dialled says that it made that connection itself.
	dialled bool
	// askedForCertificate says that the peer did so in its last handshake.
	askedForCertificate bool
	// disarm keeps the end of ctx from giving that connection back, and reports whether it came in time.
	disarm func() bool
}

// spent returns the time that counts against the receiver.
func (a *attempt) spent() time.Duration { return time.Since(a.started) - a.queued }

func (a *attempt) left() time.Duration { return a.request.Timeout - a.spent() }

// offTheClock runs wait, which returns how much of its time counts nonetheless.
func (a *attempt) offTheClock(wait func() time.Duration) {
	running, since := a.left() > 0 && a.timer.Stop(), time.Now()
	counts := wait()
	a.queued += max(0, time.Since(since)-counts)
	if running {
		a.timer.Reset(a.left())
	}
}

func (a *attempt) tenant() engine.Tenant { return a.route.origin.caller.Tenant }
