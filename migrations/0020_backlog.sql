-- Where an attempt went, and work on a backlog by hand. Each statement commits by itself.

-- +goose NO TRANSACTION
-- +goose Up

-- On an attempt: the version of the endpoint that made it, and how many of its delivery's attempts
-- so far have spent no step of the schedule, where null is none.
ALTER TABLE hookline.events ADD COLUMN IF NOT EXISTS endpoint_version bigint, ADD COLUMN IF NOT EXISTS spared smallint;

ALTER TYPE hookline.event_kind ADD VALUE IF NOT EXISTS 'backlog.cancelled';
ALTER TYPE hookline.event_kind ADD VALUE IF NOT EXISTS 'backlog.hastened';
ALTER TYPE hookline.event_kind ADD VALUE IF NOT EXISTS 'erasure.requested';
ALTER TYPE hookline.event_kind ADD VALUE IF NOT EXISTS 'erasure.finished';
