-- Portal links and dashboard sessions. Like tokens they are no part of the log, and they go with their token.

-- +goose Up

-- A read or manage token without a row here is from when the link held the token itself.
CREATE TABLE hookline.portal_links (
    token_id   uuid PRIMARY KEY REFERENCES hookline.tokens ON DELETE CASCADE,
    hash       bytea NOT NULL UNIQUE, -- SHA-256, as for a token
    expires_at timestamptz NOT NULL,
    return_url text NOT NULL DEFAULT ''
);

CREATE TABLE hookline.sessions (
    hash       bytea PRIMARY KEY, -- SHA-256 over the session's secret and the hash of its key or token
    token_id   uuid REFERENCES hookline.tokens ON DELETE CASCADE, -- null: the admin's
    number     bigint GENERATED ALWAYS AS IDENTITY,
    expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_of_token ON hookline.sessions (token_id, number);
CREATE INDEX sessions_by_expiry ON hookline.sessions (expires_at);
