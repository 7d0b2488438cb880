-- The names by which other systems know tenants and endpoints, and archived event types.

-- +goose Up

ALTER TABLE hookline.tenants ADD external_id text COLLATE "C"; -- like the name, it is not in the log
CREATE UNIQUE INDEX tenants_by_external_id ON hookline.tenants (external_id) WHERE external_id IS NOT NULL;

CREATE INDEX endpoints_by_former_id ON hookline.endpoints ((settings ->> 'former_id')) WHERE settings ->> 'former_id' IS NOT NULL;

ALTER TABLE hookline.event_types ADD archived boolean NOT NULL DEFAULT false;
