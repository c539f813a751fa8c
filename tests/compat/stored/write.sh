#!/usr/bin/env bash
# Writes release.sql anew: the release fills a private database, and pg_dump prints it.
set -euo pipefail
cd "$(dirname "$0")/../../.."
release=build/test/tests/compat/release

if [[ ${1:-} != --with-server ]]; then
    tests/compat/build-release.sh "$release" compat-writer
    exec cmake/with-postgres.sh tests/compat/stored/write.sh --with-server
fi

"$release/build/test/bin/compat-writer" "$HOLDFAST_TEST_URL"
# Out go psql's own commands, a setting that older servers lack, and pg_dump's headings.
dump=$(PGTZ=UTC "$HOLDFAST_PG_BIN/pg_dump" --no-owner --rows-per-insert=100 "$HOLDFAST_TEST_URL" |
    sed -E '/^\\(un)?restrict /d; /^SET transaction_timeout/d' |
    sed -zE 's/\n*--\n(-- [^\n]*\n)+--\n+/\n/g')
printf '%s\n' "-- Stored by Holdfast d336ef4, and dumped by write.sh. Do not edit.$dump" >tests/compat/stored/release.sql
