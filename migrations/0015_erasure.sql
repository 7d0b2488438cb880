-- What keeps erased and deleted things from coming back.

-- +goose Up

-- Tenants that take no message until the admin sets them up again. A row outlives the event of the deletion.
CREATE TABLE hookline.deleted_tenants (tenant text COLLATE "C" PRIMARY KEY);
