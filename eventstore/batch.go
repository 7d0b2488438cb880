package eventstore

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/hookline/hookline/engine"
)

// change is an event other than a message or an attempt. Its JSON is what hookline.apply_change takes.
type change struct {
	Step  int32 `json:"step"`
	After int32 `json:"after,omitempty"`

	ID         uuid.UUID        `json:"id"`
	Kind       engine.EventKind `json:"kind"`
	Tenant     engine.Tenant    `json:"tenant"`
	EndpointID *uuid.UUID       `json:"endpoint_id,omitempty"`
	// Version and Resumed, where set, must still be the endpoint's.
	Version engine.Position `json:"version,omitempty"`
	Resumed engine.Position `json:"resumed,omitempty"`
	// ByToken keeps a new endpoint from setting a deleted tenant up again.
	ByToken bool       `json:"by_token,omitempty"`
	Data    changeData `json:"data"`
	Sealed  []byte     `json:"sealed,omitempty"`

	// news is published if the change is accepted.
	news *engine.Message
	// skipsCatchUp is for changeEndpoint.
	skipsCatchUp bool
	// position is set by the append, unless the change had been stored before.
	position engine.Position
}

// changeData is the column events.data of a change: a stored format.
type changeData struct {
	Settings *engine.Settings `json:"settings,omitempty"`
	// Circuit, beside Settings, resets the endpoint's circuit. On a breaker's event it only informs.
	Circuit *engine.Circuit `json:"circuit,omitempty"`

	Replay *replayPlan `json:"replay,omitempty"`
	// ReopenAfter makes the replay a catch-up: it first reopens the deliveries that failed after this position.
	ReopenAfter *engine.Position `json:"reopen_after,omitempty"`
	// FirstCause and LastCause bound the deliveries that are cancelled.
	FirstCause *engine.Position `json:"first_cause,omitempty"`
	LastCause  *engine.Position `json:"last_cause,omitempty"`

	Message   engine.Position `json:"message,omitempty"`
	MessageID *uuid.UUID      `json:"message_id,omitempty"`
}

func newChange(kind engine.EventKind, e *engine.Endpoint) *change {
	return &change{ID: NewID[uuid.UUID](), Kind: kind, Tenant: e.Tenant, EndpointID: nullID(e.ID)}
}

// withNews has SystemTenant told of the change.
func (c *change) withNews(e *engine.Endpoint) *change {
	c.news = identified(engine.EndpointNews(c.Kind, e, time.Now()))
	return c
}

func identified(news *engine.Message) *engine.Message {
	if news != nil {
		news.ID = NewID[engine.MessageID]()
	}
	return news
}

// refusals are the reasons that hookline.append gives.
var refusals = map[string]error{
	"repeat":         nil,
	"fenced":         ErrFenced,
	"missing":        ErrNotFound,
	"outdated":       errOutdated,
	"external_id":    ErrExternalIDTaken,
	"idempotency":    ErrIdempotencyConflict,
	"tenant_deleted": ErrTenantDeleted,
}

// batch is the arguments of hookline.append. The appender has one, and fills it again and again.
type batch struct {
	attempts attemptColumns
	changes  []*change
	messages messageColumns
	// steps is the last step of each request that decides its answer.
	steps    []int32
	checkIDs bool
}

// empty lets go of the requests, and keeps the buffers.
func (b *batch) empty() {
	for _, c := range append(b.attempts.columns(), b.messages.columns()...) {
		c.reset()
	}
	clear(b.messages.rows)
	b.messages.rows, b.messages.keyed, b.changes, b.checkIDs = b.messages.rows[:0], false, nil, false
}

func (b *batch) fill(requests []*request) {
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
			if c.news != nil {
				b.messages.add(c.news, step, nil, 0)
			}
		}
		if b.steps[i] == 0 {
			step++
			b.steps[i] = step
		}
		for index, m := range r.messages {
			b.messages.add(m, b.steps[i], r, index)
		}
	}
}

// appended is the reply of hookline.append.
type appended struct {
	base    engine.Position
	at      time.Time
	refused map[int32]string
	known   []int32
}

// appendBatch answers every request, or returns an error and answers none.
func (s *Store) appendBatch(ctx context.Context, b *batch, requests []*request) error {
	b.fill(requests)
	defer b.empty()
	reply, err := s.callAppend(ctx, b)
	if err != nil {
		return err
	}

	position := reply.base + engine.Position(b.attempts.endpoint.count)
	for _, c := range b.changes {
		position++
		if _, refused := reply.refused[c.Step]; !refused {
			c.position = position
		}
	}
	stored := b.messages.stored(position, reply)
	s.cache.put(stored...)
	s.admission.appended(stored)
	s.feed.appended(position+engine.Position(len(b.messages.rows)), len(stored) > 0, len(b.changes) > 0)

	for i, r := range requests {
		r.done(refusals[reply.refused[b.steps[i]]])
	}
	return nil
}

func (s *Store) callAppend(ctx context.Context, b *batch) (*appended, error) {
	var changes []byte
	if len(b.changes) > 0 {
		var err error
		if changes, err = json.Marshal(b.changes); err != nil {
			return nil, fmt.Errorf("encode changes: %w", err)
		}
	}
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	var (
		reply   appended
		steps   []int32
		reasons []string
	)
	arguments := make([][]byte, 0, 31)
	for _, c := range b.attempts.columns() {
		arguments = append(arguments, c.argument())
	}
	arguments = append(arguments, jsonbArgument(changes), booleanArgument(b.messages.keyed), booleanArgument(b.checkIDs))
	for _, c := range b.messages.columns() {
		arguments = append(arguments, c.argument())
	}
	err := s.queryBinary(ctx, `SELECT * FROM hookline.append(
		$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18,
		$21, $22, $23, $24, $25, $26, $27, $28, $29, $30, $31, $19, $20)`,
		arguments, (*int64)(&reply.base), &reply.at, &steps, &reasons, &reply.known)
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

type attemptColumns struct {
	partition, epoch, endpoint, cause, message, messageID, number, queuedAt, startedAt column
	duration, statusCode, failure, response, result, dueAt, circuit, resumed           column
}

// columns are in the order of the function's parameters.
func (c *attemptColumns) columns() []*column {
	return []*column{
		&c.partition, &c.epoch, &c.endpoint, &c.cause, &c.message, &c.messageID, &c.number, &c.queuedAt, &c.startedAt,
		&c.duration, &c.statusCode, &c.failure, &c.response, &c.result, &c.dueAt, &c.circuit, &c.resumed,
	}
}

func (c *attemptColumns) add(a *recordedAttempt) {
	c.partition.smallint(int(a.lease.Partition))
	c.epoch.bigint(a.lease.Epoch)
	c.endpoint.uuid(a.endpoint)
	c.cause.bigint(int64(a.Delivery.Place.Cause))
	c.message.bigint(int64(a.Delivery.Place.Message))
	c.messageID.uuid(a.Delivery.MessageID)
	c.number.smallint(a.Number())
	c.queuedAt.time(a.Delivery.QueuedAt)
	c.startedAt.time(a.StartedAt)
	c.duration.integer(int32(min(a.Duration, maxRecordedDuration).Microseconds()))
	c.statusCode.smallint(a.Answer.StatusCode)
	c.failure.text(a.Answer.Error)
	c.response.bytea(a.Answer.Body)
	c.result.text(string(a.Result))
	c.dueAt.time(a.DueAt)
	c.circuit.text(a.circuit)
	c.resumed.bigint(int64(a.resumed))
}

type messageColumns struct {
	step, id, tenant, messageType, timestamp, lane, traceparent, key, fingerprint, orderingKey, data column

	keyed bool
	rows  []messageRow
}

// messageRow says whose a message is. News has no request.
type messageRow struct {
	message *engine.Message
	step    int32
	request *request
	index   int
}

// columns are in the order of the function's parameters.
func (c *messageColumns) columns() []*column {
	return []*column{
		&c.step, &c.id, &c.tenant, &c.messageType, &c.timestamp, &c.lane, &c.traceparent, &c.key, &c.fingerprint, &c.orderingKey, &c.data,
	}
}

func (c *messageColumns) add(m *engine.Message, step int32, r *request, index int) {
	c.rows = append(c.rows, messageRow{m, step, r, index})
	c.step.integer(step)
	c.id.uuid(m.ID)
	c.tenant.text(string(m.Tenant))
	c.messageType.text(string(m.Type))
	c.timestamp.time(m.Timestamp)
	c.lane.bigint(int64(m.Lane()))
	c.traceparent.text(m.Traceparent)
	c.key.text(m.IdempotencyKey)
	c.orderingKey.text(m.OrderingKey)
	c.data.bytea(m.Data)
	if m.IdempotencyKey == "" {
		c.fingerprint.bytea(nil)
		return
	}
	sum := m.Fingerprint()
	c.fingerprint.bytea(sum[:])
	c.keyed = true
}

// stored returns the messages that this append stored, with their positions,
// and tells the requests which of theirs were known.
func (c *messageColumns) stored(base engine.Position, reply *appended) []*engine.Message {
	for _, ordinal := range reply.known {
		row := &c.rows[ordinal-1]
		row.message = nil
		if r := row.request; r != nil {
			if r.known == nil {
				r.known = map[int]bool{}
			}
			r.known[row.index] = true
		}
	}
	stored := make([]*engine.Message, 0, len(c.rows))
	for i, row := range c.rows {
		if _, refused := reply.refused[row.step]; row.message != nil && !refused {
			row.message.Position, row.message.AcceptedAt = base+engine.Position(i+1), reply.at
			stored = append(stored, row.message)
		}
	}
	return stored
}
