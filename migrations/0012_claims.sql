-- Idempotency keys of requests other than publishing, and the end of responses that were stored as they came.

-- +goose Up

-- A claim's terms, and then its reply, are in hookline.sealed under its id.
CREATE TABLE hookline.claims (
    tenant     text COLLATE "C",           -- empty on a route of no tenant
    key        bytea,                      -- a hash of the caller, the route and the key
    id         uuid NOT NULL UNIQUE,
    by_token   boolean NOT NULL,
    expires_at timestamptz NOT NULL,
    tries      bigint NOT NULL DEFAULT 1,  -- that have, or may have, changed something
    spent      integer NOT NULL DEFAULT 0 CONSTRAINT claim_spent_once CHECK (spent <= 1),
    PRIMARY KEY (tenant, key)
);
CREATE INDEX claims_by_expiry ON hookline.claims (expires_at);
CREATE INDEX claims_of_tokens ON hookline.claims (tenant, expires_at) WHERE by_token;

-- Responses up to this position may repeat an endpoint's secrets. Until there is a row, any may.
CREATE TABLE hookline.unredacted_responses (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    through  bigint NOT NULL
);
