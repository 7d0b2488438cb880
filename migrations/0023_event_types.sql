-- The event catalogue, which all tenants share.

-- +goose Up

-- The schema and the example are bytes, because jsonb would reorder their fields and respell their numbers.
CREATE TABLE hookline.event_types (
    name        text COLLATE "C" PRIMARY KEY,
    version     bigint NOT NULL DEFAULT 1,
    created_at  timestamptz NOT NULL DEFAULT now(),
    updated_at  timestamptz NOT NULL DEFAULT now(),
    deprecated  boolean NOT NULL,
    description text NOT NULL,
    schema      bytea,
    example     bytea,
    archived    boolean NOT NULL DEFAULT false
);
