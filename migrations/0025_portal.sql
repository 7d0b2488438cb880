-- Where a portal link leads back to.

-- +goose Up

ALTER TABLE hookline.portal_links ADD COLUMN return_url text NOT NULL DEFAULT '';
