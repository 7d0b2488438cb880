-- Named keys, and the audit trail.

-- +goose Up

-- A key is a token of no tenant that has a role in place of a scope.
ALTER TABLE hookline.tokens
    ALTER scope DROP NOT NULL,
    ADD role         text,
    ADD payloads     boolean NOT NULL DEFAULT false,
    ADD last_used_at timestamptz,
    ADD subject      text NOT NULL DEFAULT '',
    ADD CONSTRAINT token_or_key CHECK (CASE WHEN role IS NULL THEN scope IS NOT NULL ELSE scope IS NULL AND tenant IS NULL END);
CREATE INDEX keys_in_order ON hookline.tokens (number) WHERE role IS NOT NULL;

-- No part of the log, and nothing is derived from it: it has its own retention, and outlives its tenant.
CREATE TABLE hookline.audit (
    number      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    occurred_at timestamptz NOT NULL,
    tenant      text COLLATE "C" NOT NULL, -- empty for what concerns no tenant
    entry       jsonb NOT NULL,
    action      text COLLATE "C" GENERATED ALWAYS AS (entry ->> 'action') STORED,
    object      text COLLATE "C" GENERATED ALWAYS AS (entry ->> 'object') STORED,
    actor       text COLLATE "C" GENERATED ALWAYS AS (coalesce(entry #>> '{actor,id}', entry #>> '{actor,type}')) STORED,
    subject     text COLLATE "C" GENERATED ALWAYS AS (entry #>> '{actor,subject}') STORED,
    scope       text COLLATE "C" GENERATED ALWAYS AS (entry #>> '{actor,scope}') STORED -- null unless a token did it
);
CREATE INDEX audit_by_age ON hookline.audit (occurred_at, number);
CREATE INDEX audit_of_tenant ON hookline.audit (tenant, occurred_at, number);
CREATE INDEX audit_of_action ON hookline.audit (action, occurred_at, number);
CREATE INDEX audit_of_object ON hookline.audit (object, occurred_at, number);
CREATE INDEX audit_of_actor ON hookline.audit (actor, occurred_at, number);
CREATE INDEX audit_of_subject ON hookline.audit (subject, occurred_at, number) WHERE subject IS NOT NULL;
CREATE INDEX audit_of_tokens ON hookline.audit (tenant, scope, occurred_at) WHERE scope IS NOT NULL;
CREATE INDEX audit_of_deletions ON hookline.audit (tenant, number) WHERE action = 'tenant.deleted';

-- Null is the default, and zero keeps everything.
ALTER TABLE hookline.retention ADD audit_period interval;
