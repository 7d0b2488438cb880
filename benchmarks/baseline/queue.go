package main

import (
	"context"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

const (
	queueWorkers = 200
	// pollInterval finds jobs whose notification River left out during a cooldown. Its default is a second.
	pollInterval = 50 * time.Millisecond

	queueSchema = `
		CREATE TABLE endpoints (id bigint PRIMARY KEY, url text NOT NULL, key bytea NOT NULL);
		CREATE TABLE messages (id text COLLATE "C" PRIMARY KEY, body bytea NOT NULL)`
)

// delivery is the job. A message for one endpoint travels inside it, which
// saves a statement. One for several is stored once, in the table messages.
type delivery struct {
	EndpointID int    `json:"endpoint"`
	MessageID  string `json:"message"`
	// Body is a string because jsonb would rewrite an object.
	Body string `json:"body,omitempty"`
}

func (delivery) Kind() string { return "delivery" }

type queue struct {
	river.WorkerDefaults[delivery]

	pool *pgxpool.Pool
	jobs *river.Client[pgx.Tx]
}

func startQueue(ctx context.Context, o options) (*queue, error) {
	config, err := pgxpool.ParseConfig(o.DatabaseURL)
	if err != nil {
		return nil, err
	}
	config.MinConns, config.MaxConns = o.Connections, o.Connections
	q := &queue{}
	if q.pool, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	driver := riverpgxv5.New(q.pool)
	migrator, err := rivermigrate.New(driver, nil)
	if err != nil {
		return nil, err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return nil, err
	}
	if _, err := q.pool.Exec(ctx, queueSchema); err != nil {
		return nil, err
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, q)
	q.jobs, err = river.NewClient(driver, &river.Config{
		FetchCooldown:     o.Cooldown,
		FetchPollInterval: max(pollInterval, o.Cooldown),
		Logger:            slog.Default(),
		Queues:            map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: queueWorkers}},
		Workers:           workers,
	})
	if err != nil {
		return nil, err
	}
	return q, q.jobs.Start(ctx)
}

func (q *queue) addEndpoint(ctx context.Context, e endpoint) error {
	_, err := q.pool.Exec(ctx, `INSERT INTO endpoints VALUES ($1, $2, $3)`, e.id, e.url, e.key)
	return err
}

// accept commits once for each request, with COPY where there is more than one job.
func (q *queue) accept(ctx context.Context, endpointIDs []int, messages []message) error {
	shared := len(endpointIDs) > 1
	jobs := make([]river.InsertManyParams, 0, len(endpointIDs)*len(messages))
	for _, m := range messages {
		job := delivery{MessageID: m.id}
		if !shared {
			job.Body = string(m.body)
		}
		for _, job.EndpointID = range endpointIDs {
			jobs = append(jobs, river.InsertManyParams{Args: job})
		}
	}
	var err error
	switch {
	case shared:
		err = pgx.BeginFunc(ctx, q.pool, func(tx pgx.Tx) error { return q.insertShared(ctx, tx, messages, jobs) })
	case len(jobs) == 1:
		_, err = q.jobs.Insert(ctx, jobs[0].Args, nil)
	case len(jobs) > 1:
		_, err = q.jobs.InsertManyFast(ctx, jobs)
	}
	return err
}

func (q *queue) insertShared(ctx context.Context, tx pgx.Tx, messages []message, jobs []river.InsertManyParams) error {
	rows := pgx.CopyFromSlice(len(messages), func(i int) ([]any, error) { return []any{messages[i].id, messages[i].body}, nil })
	if _, err := tx.CopyFrom(ctx, pgx.Identifier{"messages"}, []string{"id", "body"}, rows); err != nil {
		return err
	}
	_, err := q.jobs.InsertManyFastTx(ctx, tx, jobs)
	return err
}

// Work makes one query and one attempt.
func (q *queue) Work(ctx context.Context, job *river.Job[delivery]) error {
	e, m := endpoint{id: job.Args.EndpointID}, message{job.Args.MessageID, []byte(job.Args.Body)}
	var err error
	if len(m.body) > 0 {
		err = q.pool.QueryRow(ctx, `SELECT url, key FROM endpoints WHERE id = $1`, e.id).Scan(&e.url, &e.key)
	} else {
		err = q.pool.QueryRow(ctx, `SELECT url, key, body FROM endpoints e, messages m WHERE e.id = $1 AND m.id = $2`, e.id, m.id).
			Scan(&e.url, &e.key, &m.body)
	}
	if err != nil {
		return err
	}
	return send(ctx, e, m)
}

func (q *queue) stop(ctx context.Context) error {
	defer q.pool.Close()
	return q.jobs.Stop(ctx)
}
