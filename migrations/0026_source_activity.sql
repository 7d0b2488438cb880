-- When each source last accepted and last refused a request.

-- +goose Up

-- It lies beside the source, whose row each request reads, so that this one's dead versions slow none.
CREATE TABLE hookline.source_activity (
    id          uuid PRIMARY KEY REFERENCES hookline.sources ON DELETE CASCADE,
    accepted_at timestamptz,
    refused_at  timestamptz,
    refusal     jsonb
);
