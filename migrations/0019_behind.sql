-- Endpoints that are behind, and the failures of all endpoints in one list.

-- +goose NO TRANSACTION
-- +goose Up

ALTER TYPE hookline.event_kind ADD VALUE IF NOT EXISTS 'endpoint.behind';
ALTER TYPE hookline.event_kind ADD VALUE IF NOT EXISTS 'endpoint.caught_up';

-- Each endpoint.behind in the log that neither an endpoint.caught_up nor a deletion has followed.
CREATE TABLE IF NOT EXISTS hookline.behind (
    endpoint_id uuid PRIMARY KEY,
    position    bigint NOT NULL UNIQUE,
    since       timestamptz NOT NULL
);

-- No cause comes before its message. Saying so keeps the queries for one endpoint off this index.
DROP INDEX CONCURRENTLY IF EXISTS hookline.finished_by_status;
CREATE INDEX CONCURRENTLY finished_by_status ON hookline.finished (status, message, endpoint_id, cause)
    WHERE status <> 'succeeded' AND cause >= message;
