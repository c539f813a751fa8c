-- migrate:up transaction:false
CREATE INDEX CONCURRENTLY boats_name ON boats (name);

-- migrate:down transaction:false
DROP INDEX CONCURRENTLY boats_name;
