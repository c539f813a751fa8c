CREATE INDEX CONCURRENTLY boats_name ON boats (name);
