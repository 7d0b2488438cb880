-- What tenants are searched and sorted by.

-- +goose Up

-- A narrow row for each tenant, so that a list can afford to read them all. No figure has an index, so an update stays in its page.
-- Triggers, which the contract adds, make the rows and note whose figures are out of date. rank_tenants renews those.
CREATE TABLE hookline.tenant_list (
    number          bigint NOT NULL UNIQUE,
    messages        bigint NOT NULL DEFAULT 0, -- these three: in the hours that reach into the last 24
    attempts        bigint NOT NULL DEFAULT 0,
    failed_attempts bigint NOT NULL DEFAULT 0,
    backlog         bigint NOT NULL DEFAULT 0,
    failure_rate    integer NOT NULL GENERATED ALWAYS AS (ceil(1e9::float8 * failed_attempts / greatest(attempts, 1))) STORED, -- in billionths
    searched        text COLLATE "C" NOT NULL, -- the id and the name, folded, on a line each
    id              text COLLATE "C" PRIMARY KEY REFERENCES hookline.tenants ON DELETE CASCADE,
    expires_at      timestamptz                -- when the oldest of those hours ceases to count
) WITH (fillfactor = 80);
CREATE INDEX tenant_list_by_expiry ON hookline.tenant_list (expires_at) WHERE expires_at IS NOT NULL;

-- It has no key, so that noting a tenant never waits for its renewal, nor is lost in it.
CREATE TABLE hookline.unranked_tenants (id text COLLATE "C" NOT NULL);
ALTER TABLE hookline.unranked_tenants REPLICA IDENTITY FULL;

INSERT INTO hookline.tenant_list (number, searched, id) SELECT number, lower(id), id FROM hookline.tenants ORDER BY number;
