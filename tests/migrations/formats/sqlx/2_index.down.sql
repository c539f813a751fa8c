-- no-transaction
DROP INDEX CONCURRENTLY boats_name;
