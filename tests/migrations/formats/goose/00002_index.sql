-- +goose Up
CREATE INDEX CONCURRENTLY boats_name ON boats (name);

-- +goose Down
DROP INDEX CONCURRENTLY boats_name;
-- +goose NO TRANSACTION
