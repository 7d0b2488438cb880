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
	Data    changeData      `json:"data"`
	Sealed  []byte          `json:"sealed,omitempty"`

	// news is published if the change is accepted.
	news *engine.Message
	// position is set by the append, unless the change had been stored before.
	position engine.Position
}

// changeData is the column events.data of a change: a stored format.
type changeData struct {
	Settings *engine.Settings `json:"settings,omitempty"`
	// Circuit, beside Settings, resets the endpoint's circuit. On a breaker's event it only informs.
	Circuit *engine.Circuit `json:"circuit,omitempty"`

	Replay *replayPlan `json:"replay,omitempty"`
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
	"repeat":      nil,
	"fenced":      ErrFenced,
	"missing":     ErrNotFound,
	"outdated":    errOutdated,
	"external_id": ErrExternalIDTaken,
	"idempotency": ErrIdempotencyConflict,
}

// batch is the arguments of hookline.append.
type batch struct {
	attempts attemptColumns
	changes  []*change
	messages messageColumns
	// steps is the last step of each request that decides its answer.
	steps    []int32
	checkIDs bool
}

func newBatch(requests []*request) *batch {
	b := &batch{steps: make([]int32, len(requests))}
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
	return b
}

// appended is the reply of hookline.append.
type appended struct {
	base    engine.Position
	at      time.Time
	refused map[int32]string
	known   []int32
}

// appendBatch answers every request, or returns an error and answers none.
func (s *Store) appendBatch(ctx context.Context, requests []*request) error {
	b := newBatch(requests)
	reply, err := s.callAppend(ctx, b)
	if err != nil {
		return err
	}

	position := reply.base + engine.Position(len(b.attempts.endpoint))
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
	a, m := &b.attempts, &b.messages
	err := s.spine.QueryRow(ctx, `SELECT * FROM hookline.append(
		$1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18,
		$19, $20, $21, $22, $23, $24, $25, $26, $27, $28, $29, $30, $31)`,
		a.partition, a.epoch, a.endpoint, a.cause, a.message, a.messageID, a.number, a.queuedAt, a.startedAt,
		a.duration, a.statusCode, a.failure, a.response, a.result, a.dueAt, a.circuit, a.resumed,
		changes,
		m.step, m.id, m.tenant, m.messageType, m.timestamp, m.lane, m.traceparent, m.key, m.fingerprint, m.orderingKey, m.data,
		m.keyed, b.checkIDs,
	).Scan(&reply.base, &reply.at, &steps, &reasons, &reply.known)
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
	partition, number, statusCode  []int16
	epoch, cause, message, resumed []int64
	endpoint, messageID            [][16]byte
	queuedAt, startedAt, dueAt     []time.Time
	duration                       []int32
	failure, result, circuit       []string
	response                       [][]byte
}

func (c *attemptColumns) add(a *recordedAttempt) {
	c.partition = append(c.partition, int16(a.lease.Partition))
	c.epoch = append(c.epoch, a.lease.Epoch)
	c.endpoint = append(c.endpoint, a.endpoint)
	c.cause = append(c.cause, int64(a.Delivery.Place.Cause))
	c.message = append(c.message, int64(a.Delivery.Place.Message))
	c.messageID = append(c.messageID, a.Delivery.MessageID)
	c.number = append(c.number, int16(a.Number())) //nolint:gosec // at most 101
	c.queuedAt = append(c.queuedAt, a.Delivery.QueuedAt)
	c.startedAt = append(c.startedAt, a.StartedAt)
	c.duration = append(c.duration, int32(min(a.Duration, maxRecordedDuration).Microseconds())) //nolint:gosec // bounded here
	c.statusCode = append(c.statusCode, int16(a.Answer.StatusCode))                             //nolint:gosec // three digits
	c.failure = append(c.failure, a.Answer.Error)
	c.response = append(c.response, a.Answer.Body)
	c.result = append(c.result, string(a.Result))
	c.dueAt = append(c.dueAt, a.DueAt)
	c.circuit = append(c.circuit, a.circuit)
	c.resumed = append(c.resumed, int64(a.resumed))
}

type messageColumns struct {
	step                                               []int32
	id                                                 [][16]byte
	tenant, messageType, traceparent, key, orderingKey []string
	timestamp                                          []time.Time
	lane                                               []int64
	fingerprint, data                                  [][]byte
	keyed                                              bool

	rows []messageRow
}

// messageRow says whose a message is. News has no request.
type messageRow struct {
	message *engine.Message
	request *request
	index   int
}

func (c *messageColumns) add(m *engine.Message, step int32, r *request, index int) {
	c.rows = append(c.rows, messageRow{m, r, index})
	c.step = append(c.step, step)
	c.id = append(c.id, m.ID)
	c.tenant = append(c.tenant, string(m.Tenant))
	c.messageType = append(c.messageType, string(m.Type))
	c.timestamp = append(c.timestamp, m.Timestamp)
	c.lane = append(c.lane, int64(m.Lane()))
	c.traceparent = append(c.traceparent, m.Traceparent)
	c.key = append(c.key, m.IdempotencyKey)
	c.orderingKey = append(c.orderingKey, m.OrderingKey)
	c.data = append(c.data, m.Data)
	var fingerprint []byte
	if m.IdempotencyKey != "" {
		sum := m.Fingerprint()
		fingerprint, c.keyed = sum[:], true
	}
	c.fingerprint = append(c.fingerprint, fingerprint)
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
		if _, refused := reply.refused[c.step[i]]; row.message != nil && !refused {
			row.message.Position, row.message.AcceptedAt = base+engine.Position(i+1), reply.at
			stored = append(stored, row.message)
		}
	}
	return stored
}
