-- Whose time a delivery's latency was. Each statement commits by itself.

-- +goose NO TRANSACTION
-- +goose Up

-- On an attempt: its delivery's latency so far, in microseconds. Attempts now have their message's `type` too.
-- Without hookline_us it has no split. Otherwise null is zero, and the receiver's part is earlier_us + duration_us.
ALTER TABLE hookline.events
    ADD COLUMN IF NOT EXISTS hookline_us bigint, ADD COLUMN IF NOT EXISTS queue_us bigint,
    ADD COLUMN IF NOT EXISTS held_us bigint, ADD COLUMN IF NOT EXISTS earlier_us bigint;
