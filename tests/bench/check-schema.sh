#!/usr/bin/env bash
# Times `holdfast migrate check` on a schema of 500 tables, for migrations that touch 1, 20 and 500 of them.
# Usage: cmake/with-postgres.sh --as DATABASE_URL tests/bench/check-schema.sh HOLDFAST_PROGRAM
set -euo pipefail
holdfast=${1:?Name the holdfast program}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

for ((n = 1; n <= 500; n++)); do
    echo "CREATE TABLE t$n (id bigserial PRIMARY KEY, parent bigint REFERENCES t$(((n + 1) / 2)), code text UNIQUE,
              name text NOT NULL, price numeric(10, 2) CHECK (price > 0), made timestamptz DEFAULT now(), version int);
          CREATE INDEX ON t$n (parent);"
done | "$HOLDFAST_PG_BIN/psql" -Xq -v ON_ERROR_STOP=1 "$DATABASE_URL"

TIMEFORMAT='%1R s'
for count in 1 20 500; do
    for ((n = 1; n <= count; n++)); do
        echo "ALTER TABLE t$n ADD note text;"
    done >"$folder/1_notes.sql"
    time "$holdfast" migrate check --dir "$folder" | tail -n 1
done
