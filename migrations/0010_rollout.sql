-- What lets nodes replace each other, also with another version or key.

-- +goose Up

-- Every version from 10 on reads `fence` to learn that it is outdated, so that column stays as it is.
CREATE TABLE hookline.schema_state (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    fence     integer NOT NULL DEFAULT 9, -- nodes of a lower version are refused
    finished  integer NOT NULL DEFAULT 9, -- the version whose upgrade is complete
    functions text NOT NULL DEFAULT ''    -- a checksum of their text as it was installed then
);
INSERT INTO hookline.schema_state DEFAULT VALUES;

-- Endpoints whose partition has been handed over while they had requests in flight. Each stays
-- with its node, whose outcomes under the old epoch are taken, until that lets go of it or expires.
CREATE TABLE hookline.finishing (
    endpoint_id uuid PRIMARY KEY,
    partition   smallint NOT NULL,
    epoch       bigint NOT NULL,
    node_id     uuid NOT NULL REFERENCES hookline.nodes ON DELETE CASCADE
);

ALTER TABLE hookline.nodes ADD keys bytea[]; -- the ids of the encryption keys that it has; null at version 9

-- The background work that keeps failing on each node, for `hookline doctor`. A node without a lease has it too.
CREATE TABLE hookline.failures (
    node_id   uuid,
    work      text,
    complaint text NOT NULL,
    subject   text NOT NULL, -- a tenant or an endpoint, or empty
    error     text NOT NULL,
    lasted    interval NOT NULL,
    noted_at  timestamptz NOT NULL,
    PRIMARY KEY (node_id, work)
);
