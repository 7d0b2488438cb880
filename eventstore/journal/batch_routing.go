package journal

import (
	"slices"

	"github.com/hookline/hookline/engine"
)

// unmatched is the basis of a tenant whose messages are all to be deferred.
const unmatched engine.Position = -1

// routingColumns are the arguments of hookline.route_appended.
type routingColumns struct {
	// server is that of the first proposal. One that was made on another counts as unmatched.
	server engine.Server
	// bases has the oldest basis of each tenant's proposals.
	bases map[engine.Tenant]engine.Position

	tenant, basis, message, endpoint, delivers, erred column
}

func (c *routingColumns) columns() []*column {
	return []*column{&c.tenant, &c.basis, &c.message, &c.endpoint, &c.delivers, &c.erred}
}

func (c *routingColumns) reset() {
	c.server = 0
	clear(c.bases)
	for _, each := range c.columns() {
		each.reset()
	}
}

// add takes the matches of the batch's message with a number, from 1.
func (c *routingColumns) add(number int, row messageRow) {
	p, basis := row.proposal, unmatched
	if p.matched && c.server == 0 {
		c.server = p.server
	}
	if p.matched && p.server == c.server {
		basis = p.basis
	}
	if c.bases == nil {
		c.bases = map[engine.Tenant]engine.Position{}
	}
	if oldest, known := c.bases[row.message.Tenant]; !known || basis < oldest {
		c.bases[row.message.Tenant] = basis
	}
	for _, match := range p.of(row.index) {
		c.message.integer(int32(number))
		c.endpoint.uuid(match.Endpoint)
		c.delivers.boolean(match.Delivers)
		c.erred.boolean(match.Erred)
	}
}

// finish returns the columns in the order of the function's parameters.
func (c *routingColumns) finish() []*column {
	for tenant, basis := range c.bases {
		c.tenant.text(string(tenant))
		c.basis.bigint(int64(basis))
	}
	return c.columns()
}

// offersOf returns the deliveries that an append has stored, and tells its requests what was deferred.
func (s *Store) offersOf(b *batch, reply *appended) hints {
	h := make(hints, 0, offerBytes*int(b.routing.message.count))
	for _, row := range b.messages.rows {
		switch m := row.message; {
		case m == nil:
		case !slices.Contains(reply.deferred, m.Tenant):
			logged := engine.LoggedMessage{
				Position: m.Position, AcceptedAt: m.AcceptedAt, ID: m.ID, Type: m.Type, Lane: m.Lane(), Traceparent: m.Traceparent,
			}
			h = s.routed(h, reply.verdict.Number, m.Tenant, &logged, row.proposal.of(row.index), row.proposal.started)
		case row.request != nil && row.request.tenant == m.Tenant:
			row.request.deferredThrough = m.Position
		}
	}
	return h
}
