-- What tells this database from a copy of it, and which outboxes are its own.

-- +goose Up

-- Two rows, which say where they were written and by which transaction. No primary key: tools that
-- rewrite a table online, and so give its rows to a new transaction, leave a table without one alone.
CREATE TABLE hookline.birthplace (
    database   oid NOT NULL,
    relation   oid NOT NULL,
    written_by xid NOT NULL
);
ALTER TABLE hookline.birthplace REPLICA IDENTITY FULL;

-- The ids that this installation has put into outboxes, and those that a copy has given up.
CREATE TABLE hookline.outboxes (
    id    uuid PRIMARY KEY,
    notes uuid NOT NULL,   -- its key in outbox_rows
    ours  boolean NOT NULL
);
