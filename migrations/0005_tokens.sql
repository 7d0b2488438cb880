-- API tokens. They are no part of the log: a revoked one must leave nothing behind that could revive it.

-- +goose Up

CREATE TABLE hookline.tokens (
    id         uuid PRIMARY KEY,
    number     bigint GENERATED ALWAYS AS IDENTITY UNIQUE, -- the order of lists
    hash       bytea NOT NULL UNIQUE, -- SHA-256; a token has 256 random bits, so it needs no slow hash
    tenant     text COLLATE "C",      -- null: may publish for every tenant but _system
    scope      text NOT NULL CHECK (scope IN ('publish', 'read', 'manage')),
    name       text NOT NULL,
    created_at timestamptz NOT NULL,
    expires_at timestamptz,
    CHECK (tenant IS NOT NULL OR scope = 'publish')
);
CREATE INDEX tokens_of_tenant ON hookline.tokens (tenant, number);
CREATE INDEX tokens_by_expiry ON hookline.tokens (expires_at) WHERE expires_at IS NOT NULL;
