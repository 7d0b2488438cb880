-- A message's channels. Like its type they decide where it goes, also in a replay, so they are not erased.

-- +goose Up

ALTER TABLE hookline.events ADD COLUMN channels text[];
