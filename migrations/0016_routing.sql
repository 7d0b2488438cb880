-- Routing by tenant, and by channel.

-- +goose Up

-- One row for each tenant that has ever had a message deferred. Unless `routed`, its
-- messages from `position` on wait for the router. A row only moves up in its key, so
-- the newest version is found first, however many dead ones an old snapshot keeps.
CREATE TABLE hookline.deferrals (
    tenant   text COLLATE "C",
    position bigint,
    routed   boolean,
    PRIMARY KEY (tenant, position, routed)
) WITH (vacuum_truncate = false);
CREATE INDEX deferrals_waiting ON hookline.deferrals (position) WHERE NOT routed;

-- A message's channels. Like its type they decide where it goes, also in a replay, so they are not erased.
ALTER TABLE hookline.events ADD channels text[];
