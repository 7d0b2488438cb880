package eventstore

import (
	"context"
	dbsql "database/sql"
	"database/sql/driver"
	"encoding/json"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	wsql "github.com/ThreeDotsLabs/watermill-sql/v4/pkg/sql"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgtype/zeronull"

	"github.com/hookline/hookline/engine"
)

const (
	// LogTopic is the watermill topic of the event log.
	LogTopic = "events"
	// pageSpan is how many positions a page covers at most.
	pageSpan = 4096
	// safetyPoll reads the log even though nothing says that it has grown.
	safetyPoll  = 5 * time.Second
	resendPause = 200 * time.Millisecond
	// A page with busyPage events shows a busy log. The next is then read no sooner than
	// pacePerEvent for each of them later, so that more messages share the cost of a verdict.
	// That keeps itself going from 2,500 events a second, and dies away below.
	busyPage     = 8
	pacePerEvent = 400 * time.Microsecond
	maxPace      = 20 * time.Millisecond
)

// Event is an event of the log, as far as the router needs it.
type Event struct {
	Position   engine.Position
	OccurredAt time.Time
	Kind       engine.EventKind
	Tenant     engine.Tenant

	// Of a message.
	MessageID   engine.MessageID
	Type        engine.MessageType
	Lane        engine.Lane
	Traceparent string

	// Of a change. Settings is nil unless they changed.
	EndpointID engine.EndpointID
	Settings   *engine.Settings
}

// LogPage is a stretch of the log without its attempts.
type LogPage struct {
	Events []Event
	// Through is the last position of the stretch, and Head that of the log.
	Through, Head engine.Position
	// ServerStarted tells one Postgres server from the next.
	ServerStarted time.Time
}

// Subscription reads the log through watermill-sql, one page to a message.
//
// The library would hold a transaction open around the handler and commit its
// own offset. Here the offset that counts is the router's last verdict, which
// commits with the deliveries; so the subscription gets no transaction, and
// its acknowledgements only move a cursor in memory.
type Subscription struct {
	message.Subscriber
	reader *logReader
}

// Subscribe returns a subscription to the events after a position. It must be closed after ctx has ended.
func (s *Store) Subscribe(ctx context.Context, after engine.Position, log watermill.LoggerAdapter) (*Subscription, error) {
	reader := &logReader{store: s, stop: ctx.Done(), cursor: after}
	noDeadline := time.Duration(0)
	subscriber, err := wsql.NewSubscriber(reader, wsql.SubscriberConfig{
		ConsumerGroup: "router", AckDeadline: &noDeadline, ResendInterval: resendPause,
		SchemaAdapter: logSchema{reader}, OffsetsAdapter: logOffsets{reader}, BackoffManager: reader,
	}, log)
	return &Subscription{subscriber, reader}, err
}

// Page returns the page that a message stands for. Only one is out at a time,
// so it is handed over as it is, not encoded into the message and back.
func (s *Subscription) Page(*message.Message) *LogPage { return s.reader.page.Load() }

// logReader is the database and the backoff that watermill-sql sees.
type logReader struct {
	store  *Store
	stop   <-chan struct{}
	cursor engine.Position
	page   atomic.Pointer[LogPage]
	// atHead says that the last page reached the end of the log.
	atHead        bool
	serverStarted time.Time
	// notBefore paces a busy log.
	notBefore time.Time
}

func (r *logReader) BeginTx(context.Context, *dbsql.TxOptions) (wsql.Tx, error) { return r, nil }
func (r *logReader) Commit() error                                              { return nil }
func (r *logReader) Rollback() error                                            { return nil }

// ExecContext is given only the empty acknowledgement.
func (r *logReader) ExecContext(context.Context, string, ...any) (wsql.Result, error) {
	return driver.ResultNoRows, nil
}

// QueryContext reads the whole page at once: the library never asks rows for their error.
func (r *logReader) QueryContext(ctx context.Context, query string, args ...any) (wsql.Rows, error) {
	time.Sleep(time.Until(r.notBefore))
	started := time.Now()
	ctx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	rows, _ := r.store.spine.Query(ctx, query, args...)
	page, err := scanLogPage(rows)
	if err != nil {
		return nil, err
	}
	r.page.Store(page)
	if r.atHead = page.Through >= page.Head; r.atHead && len(page.Events) >= busyPage {
		r.notBefore = started.Add(min(maxPace, pacePerEvent*time.Duration(len(page.Events))))
	}
	newServer := !page.ServerStarted.Equal(r.serverStarted)
	r.serverStarted = page.ServerStarted
	return &pageRows{unread: page.Through > r.cursor || newServer}, nil
}

func scanLogPage(rows pgx.Rows) (*LogPage, error) {
	var (
		page                                   LogPage
		position, lane                         zeronull.Int8
		occurredAt                             pgtype.Timestamptz
		kind, tenant, messageType, traceparent zeronull.Text
		id, endpointID                         pgtype.UUID
		settings                               []byte
	)
	_, err := pgx.ForEachRow(rows, []any{
		(*int64)(&page.Through), (*int64)(&page.Head), &page.ServerStarted, &position, &occurredAt, &kind, &id,
		&tenant, &messageType, &lane, &traceparent, &endpointID, &settings,
	}, func() error {
		if position == 0 {
			return nil
		}
		page.Events = append(page.Events, Event{
			Position: engine.Position(position), OccurredAt: occurredAt.Time, Kind: engine.EventKind(kind), Tenant: engine.Tenant(tenant),
			MessageID: id.Bytes, Type: engine.MessageType(messageType), Lane: engine.Lane(lane), Traceparent: string(traceparent),
			EndpointID: endpointID.Bytes,
		})
		if settings == nil {
			return nil
		}
		return json.Unmarshal(settings, &page.Events[len(page.Events)-1].Settings)
	})
	return &page, err
}

// HandleError waits until there is reason to read again, so it returns no time to sleep.
func (r *logReader) HandleError(_ watermill.LoggerAdapter, _ bool, err error) time.Duration {
	wake, pause := r.store.feed.wakeRouter, safetyPoll
	switch {
	case err != nil:
		if !errors.Is(err, context.Canceled) {
			r.store.log.Debug("cannot read the log; trying again", "error", err)
		}
		wake, pause = nil, resendPause
	case !r.atHead:
		return 0
	}
	select {
	case <-wake:
	case <-time.After(pause):
	case <-r.stop:
	}
	return 0
}

// pageRows has one row, the page, unless it has nothing new to tell.
type pageRows struct{ unread bool }

func (p *pageRows) Next() bool {
	unread := p.unread
	p.unread = false
	return unread
}
func (*pageRows) Scan(...any) error { return nil }
func (*pageRows) Close() error      { return nil }

type logSchema struct{ *logReader }

func (s logSchema) SelectQuery(wsql.SelectQueryParams) (wsql.Query, error) {
	return wsql.Query{Query: `SELECT * FROM hookline.read_page($1, $2)`, Args: []any{int64(s.cursor), pageSpan}}, nil
}

func (s logSchema) UnmarshalMessage(wsql.UnmarshalMessageParams) (wsql.Row, error) {
	through := int64(s.page.Load().Through)
	return wsql.Row{Offset: through, Msg: message.NewMessage(strconv.FormatInt(through, 10), nil)}, nil
}

func (logSchema) InsertQuery(wsql.InsertQueryParams) (wsql.Query, error) {
	return wsql.Query{}, errors.New("only the appender writes to the log")
}

func (logSchema) SchemaInitializingQueries(wsql.SchemaInitializingQueriesParams) ([]wsql.Query, error) {
	return nil, nil
}
func (logSchema) SubscribeIsolationLevel() dbsql.IsolationLevel { return dbsql.LevelDefault }

type logOffsets struct{ *logReader }

func (o logOffsets) AckMessageQuery(params wsql.AckMessageQueryParams) (wsql.Query, error) {
	o.cursor = engine.Position(params.LastRow.Offset)
	return wsql.Query{}, nil
}

func (logOffsets) ConsumedMessageQuery(wsql.ConsumedMessageQueryParams) (wsql.Query, error) {
	return wsql.Query{}, nil
}

func (logOffsets) NextOffsetQuery(wsql.NextOffsetQueryParams) (wsql.Query, error) {
	return wsql.Query{}, nil
}

func (logOffsets) SchemaInitializingQueries(wsql.OffsetsSchemaInitializingQueriesParams) ([]wsql.Query, error) {
	return nil, nil
}

func (logOffsets) BeforeSubscribingQueries(wsql.BeforeSubscribingQueriesParams) ([]wsql.Query, error) {
	return nil, nil
}
