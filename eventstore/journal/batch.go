package journal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/hookline/hookline/engine"
	"github.com/hookline/hookline/eventstore/internal/pg"
)

// refusals are the reasons that hookline.append gives.
var refusals = map[string]error{
	"repeat":             nil,
	"fenced":             engine.ErrFenced,
	"missing":            engine.ErrNotFound,
	"outdated":           ErrOutdated,
	"external_id":        engine.ErrExternalIDTaken,
	"former_id":          engine.ErrFormerIDTaken,
	"tenant_external_id": engine.ErrTenantExternalIDTaken,
	"not_tenants_id":     engine.ErrNotTenantsID,
	"endpoints":          ErrTooManyEndpoints,
	"idempotency":        engine.ErrIdempotencyConflict,
	"tenant_deleted":     engine.ErrTenantDeleted,
}

// batch is the arguments of hookline.append. The appender has one, and fills it again and again.
type batch struct {
	attempts attemptColumns
	changes  []*Change
	messages messageColumns
	routing  routingColumns
	// steps is the last step of each request that decides its answer.
	steps    []int32
	checkIDs bool
}

// empty lets go of the requests, and keeps the buffers.
func (b *batch) empty() {
	for _, c := range slices.Concat(b.attempts.columns(), b.attempts.lastColumns(), b.messages.columns()) {
		c.reset()
	}
	b.messages.channels.reset()
	b.routing.reset()
	clear(b.messages.rows)
	b.messages.rows, b.messages.keyed, b.changes, b.checkIDs = b.messages.rows[:0], false, nil, false
}

func (b *batch) fill(requests []*request, d *directory) {
	b.steps = make([]int32, len(requests))
	var step int32
	for i, r := range requests {
		if r.attempt != nil { // these come first, so attempt n is step n
			step++
			b.steps[i] = step
			b.attempts.add(r.attempt)
		}
	}
	for i, r := range requests {
		b.checkIDs = b.checkIDs || r.mayBeStored
		for _, c := range r.changes {
			step++
			c.Step, c.After = step, b.steps[i]
			if r.attempt == nil {
				b.steps[i] = step
			}
			b.changes = append(b.changes, c)
			for _, notice := range [...]*engine.Message{c.notice, c.tenantNotice} {
				if notice != nil {
					b.addMessage(messageRow{message: notice, step: step, proposal: d.proposeNow(notice)})
				}
			}
		}
		if b.steps[i] == 0 {
			step++
			b.steps[i] = step
		}
		p := r.proposal
		if p == nil && len(r.messages) > 0 {
			p = d.proposeNow(r.messages...)
		}
		for index, m := range r.messages {
			b.addMessage(messageRow{m, b.steps[i], r, p, index})
		}
	}
}

func (b *batch) addMessage(row messageRow) {
	b.messages.add(row)
	b.routing.add(len(b.messages.rows), row)
}

const (
	appendParameters = 49
	appendStatement  = `SELECT * FROM hookline.append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19,
		$20, $21, $22, $23, $24, $25, $26, $27, $28, $29, $30, $31, $32, $33, $34, $35, $36, $37, $38, $39, $40, $41, $42, $43, $44, $45, $46, $47, $48, $49)`
)

// appended is the reply of hookline.append.
type appended struct {
	base    engine.Position
	at      time.Time
	refused map[int32]string
	known   pgtype.FlatArray[int32]
	// deferred are the tenants whose messages were left to the router.
	deferred pgtype.FlatArray[engine.Tenant]
	// verdict has the number zero if there is none.
	verdict VerdictStamp
}

// appendBatch answers every request, or returns an error and answers none.
func (s *Store) appendBatch(ctx context.Context, b *batch, requests []*request) error {
	b.fill(requests, s.directory)
	defer b.empty()
	erasures := s.Erasures()
	reply, err := s.callAppend(ctx, b)
	if err != nil {
		return err
	}

	var last mark
	for i, r := range requests {
		if _, refused := reply.refused[b.steps[i]]; r.attempt != nil && !refused {
			last = mark{reply.base + engine.Position(b.steps[i]), r.attempt.Delivery.MessageID}
		}
	}
	position := reply.base + engine.Position(b.attempts.endpoint.count)
	for _, c := range b.changes {
		position++
		if _, refused := reply.refused[c.Step]; !refused {
			c.position, last = position, mark{position, c.ID}
		}
	}
	stored := b.messages.stored(position, reply)
	if n := len(stored) - 1; n >= 0 {
		last = mark{stored[n].Position, stored[n].ID}
	}
	s.cache.put(erasures, stored...)
	s.feed.appended(reply.verdict.Server, last)
	offers := s.offersOf(b, reply)
	for i, r := range requests {
		refusal := refusals[reply.refused[b.steps[i]]]
		if r.attempt != nil && errors.Is(refusal, engine.ErrTenantDeleted) {
			refusal = nil // it is only the attempt's notices that came too late
		}
		r.done(refusal)
	}
	if reply.verdict.Number != 0 { // after the answers, because Go runs first the goroutine that was woken last
		s.feed.decided(reply.verdict, offers)
	}
	if len(b.changes) > 0 {
		s.announce(Decided)
	}
	if len(reply.deferred) > 0 {
		s.announce(Deferred)
	}
	return nil
}

func (s *Store) callAppend(ctx context.Context, b *batch) (*appended, error) {
	var changes []byte
	if len(b.changes) > 0 {
		var err error
		if changes, err = json.Marshal(b.changes); err != nil {
			return nil, fmt.Errorf("%w changes: %w", pg.ErrUnencodable, err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, pg.StatementTimeout)
	defer cancel()
	var (
		reply               appended
		steps               pgtype.FlatArray[int32]
		reasons             pgtype.FlatArray[string]
		verdict, lastChange zeronull.Int8
	)
	arguments := appendArguments(make([][]byte, 0, appendParameters), b.attempts.columns())
	arguments = appendArguments(append(arguments, jsonbArgument(changes)), b.messages.columns())
	arguments = append(arguments, booleanArgument(b.messages.keyed), booleanArgument(b.checkIDs), timeArgument(pg.Started(b.routing.server)))
	arguments = append(appendArguments(arguments, b.routing.finish()), timeArgument(s.db.Clock.Now()), booleanArgument(s.db.Clock.Sure()))
	arguments = appendArguments(arguments, append(b.attempts.lastColumns(), &b.messages.channels))
	err := s.queryBinary(ctx, appendStatement, arguments,
		(*int64)(&reply.base), &reply.at, &steps, &reasons, &reply.known, &reply.deferred, &verdict, &lastChange, pg.Server(&reply.verdict.Server))
	reply.verdict.Number, reply.verdict.LastChange = int64(verdict), engine.Position(lastChange)
	if err != nil {
		return nil, err
	}
	if len(steps) > 0 {
		reply.refused = make(map[int32]string, len(steps))
		for i, step := range steps {
			reply.refused[step] = reasons[i]
		}
	}
	return &reply, nil
}
