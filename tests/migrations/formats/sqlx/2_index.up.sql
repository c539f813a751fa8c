-- no-transaction
CREATE INDEX CONCURRENTLY boats_name ON boats (name);
ANALYZE boats;
