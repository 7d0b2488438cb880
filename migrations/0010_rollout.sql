-- What lets nodes of two versions, or with different keys, share the database for a while.

-- +goose Up

-- Every version from 10 on reads `fence` to learn that it is outdated, so that column stays as it is.
CREATE TABLE hookline.schema_state (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    fence     integer NOT NULL DEFAULT 9, -- nodes of a lower version are refused
    finished  integer NOT NULL DEFAULT 9, -- the version whose upgrade is complete
    functions text NOT NULL DEFAULT ''    -- a checksum of their text as it was installed then
);
INSERT INTO hookline.schema_state DEFAULT VALUES;

ALTER TABLE hookline.nodes ADD keys bytea[]; -- the ids of the encryption keys that it has; null at version 9
