#!/usr/bin/env bash
# Usage: run-example.sh PROGRAM EXAMPLE. Runs EXAMPLE.sql first, and compares the output with EXAMPLE.out, if they exist.
set -euo pipefail

export DATABASE_URL=$HOLDFAST_TEST_URL
if [[ -e $2.sql ]]; then
    "$HOLDFAST_PG_BIN/psql" --no-psqlrc --quiet --set ON_ERROR_STOP=1 --dbname "$DATABASE_URL" --file "$2.sql"
fi
if [[ -e $2.out ]]; then
    "$1" | diff --unified "$2.out" -
else
    "$1"
fi
