-- Background replays, and replays to many endpoints.

-- +goose Up

-- What sending needs to know of a replay. It lies beside the log, and outlives the event while a delivery is pending.
CREATE TABLE hookline.replays (
    position    bigint PRIMARY KEY,
    endpoint_id uuid NOT NULL,
    id          uuid NOT NULL,
    background  boolean NOT NULL DEFAULT false,
    rate        double precision,
    job         uuid
);
CREATE INDEX replays_of_endpoint ON hookline.replays (endpoint_id, background, position);
CREATE INDEX replays_of_job ON hookline.replays (job, position) WHERE job IS NOT NULL;

-- A job walks through the endpoints and requests a replay for each. Like a token it is no part of the log; its replays are.
CREATE TABLE hookline.replay_jobs (
    id         uuid PRIMARY KEY,
    number     bigint GENERATED ALWAYS AS IDENTITY,
    tenant     text COLLATE "C" NOT NULL, -- empty for one of no tenant
    created_at timestamptz NOT NULL,
    plan       jsonb NOT NULL,
    walked     bigint NOT NULL DEFAULT 0, -- the position of the last endpoint that it has dealt with
    examined   bigint NOT NULL DEFAULT 0,
    left_out   bigint NOT NULL DEFAULT 0,
    cancelled  boolean NOT NULL DEFAULT false,
    open       boolean NOT NULL DEFAULT true -- it has replays left to request, or to cancel
);
CREATE INDEX replay_jobs_of_tenant ON hookline.replay_jobs (tenant, number);
CREATE INDEX replay_jobs_open ON hookline.replay_jobs (tenant) WHERE open;
CREATE INDEX replay_jobs_by_age ON hookline.replay_jobs (created_at);
