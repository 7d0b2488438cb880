package journal

import (
	"context"
	dbsql "database/sql"
	"database/sql/driver"
	"errors"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	wsql "github.com/ThreeDotsLabs/watermill-sql/v4/pkg/sql"
	"github.com/ThreeDotsLabs/watermill/message"

	"github.com/hookline/hookline/internal/failures"
)

const (
	// HintsTopic is the watermill topic of verdicts and changes. ReadHints reads its messages.
	HintsTopic  = "hints"
	resendPause = 200 * time.Millisecond
)

// Subscribe returns the one subscriber of a store. It must be closed after ctx has ended.
//
// watermill-sql would hold a transaction open around the handler, and commit an
// offset. A node needs neither: it starts from the backlog, and its place in the
// verdicts is in memory. So the library is given the feed as its database.
func (s *Store) Subscribe(ctx context.Context) (message.Subscriber, error) {
	reader := &feedReader{feed: s.feed, stop: ctx.Done()}
	noDeadline := time.Duration(0)
	return wsql.NewSubscriber(reader, wsql.SubscriberConfig{
		ConsumerGroup: "node", AckDeadline: &noDeadline, ResendInterval: resendPause,
		SchemaAdapter: feedSchema{}, OffsetsAdapter: noOffsets{}, BackoffManager: reader,
	}, watermill.NopLogger{})
}

// feedReader is the database and the backoff that watermill-sql sees.
type feedReader struct {
	feed *feed
	stop <-chan struct{}
}

func (r *feedReader) BeginTx(context.Context, *dbsql.TxOptions) (wsql.Tx, error) { return r, nil }
func (r *feedReader) Commit() error                                              { return nil }
func (r *feedReader) Rollback() error                                            { return nil }

// ExecContext is given only the empty acknowledgement.
func (r *feedReader) ExecContext(context.Context, string, ...any) (wsql.Result, error) {
	return driver.ResultNoRows, nil
}

// QueryContext reads everything at once: the library never asks rows for their error.
func (r *feedReader) QueryContext(ctx context.Context, _ string, _ ...any) (wsql.Rows, error) {
	h, err := r.feed.next(ctx)
	r.feed.store.db.Failures.Report(failures.Feed, err)
	return &hintRow{h}, err
}

// HandleError waits until there is reason to read again, so it returns no time to sleep.
func (r *feedReader) HandleError(_ watermill.LoggerAdapter, _ bool, err error) time.Duration {
	wake, pause := r.feed.wake, r.feed.pause()
	if err != nil {
		wake, pause = nil, resendPause
	}
	if pause > 0 {
		select {
		case <-wake:
		case <-time.After(pause):
		case <-r.stop:
		}
	}
	return 0
}

// hintRow is one row, or none if there are no hints.
type hintRow struct{ unread hints }

func (r *hintRow) Next() bool { return len(r.unread) > 0 }
func (*hintRow) Close() error { return nil }

func (r *hintRow) Scan(into ...any) error {
	*into[0].(*message.Payload), r.unread = message.Payload(r.unread), nil
	return nil
}

type feedSchema struct{}

func (feedSchema) SelectQuery(wsql.SelectQueryParams) (wsql.Query, error) { return wsql.Query{}, nil }

func (feedSchema) UnmarshalMessage(params wsql.UnmarshalMessageParams) (wsql.Row, error) {
	m := message.NewMessage("", nil)
	return wsql.Row{Msg: m}, params.Row.Scan(&m.Payload)
}

func (feedSchema) InsertQuery(wsql.InsertQueryParams) (wsql.Query, error) {
	return wsql.Query{}, errors.New("only the appender writes to the log")
}

func (feedSchema) SchemaInitializingQueries(wsql.SchemaInitializingQueriesParams) ([]wsql.Query, error) {
	return nil, nil
}

func (feedSchema) SubscribeIsolationLevel() dbsql.IsolationLevel { return dbsql.LevelDefault }

type noOffsets struct{}

func (noOffsets) AckMessageQuery(wsql.AckMessageQueryParams) (wsql.Query, error) {
	return wsql.Query{}, nil
}

func (noOffsets) ConsumedMessageQuery(wsql.ConsumedMessageQueryParams) (wsql.Query, error) {
	return wsql.Query{}, nil
}

func (noOffsets) NextOffsetQuery(wsql.NextOffsetQueryParams) (wsql.Query, error) {
	return wsql.Query{}, nil
}

func (noOffsets) SchemaInitializingQueries(wsql.OffsetsSchemaInitializingQueriesParams) ([]wsql.Query, error) {
	return nil, nil
}

func (noOffsets) BeforeSubscribingQueries(wsql.BeforeSubscribingQueriesParams) ([]wsql.Query, error) {
	return nil, nil
}
