#!/usr/bin/env bash
# Becomes a private PostgreSQL server, which listens only on a Unix socket in SOCKET_FOLDER and ends with its parent.
# Usage: postgres.sh SOCKET_FOLDER DATA_FOLDER [POSTGRES_OPTION...]
# A cluster is made in DATA_FOLDER if it holds none. HOLDFAST_PG_BIN names the folder of PostgreSQL's programs.
set -euo pipefail

socket=$1 data=$2
shift 2

mkdir -p "$data"
chmod 700 "$socket" "$data"
launch=(env)
if command -v setpriv >/dev/null; then
    launch=(setpriv --pdeathsig QUIT)
fi
if ((EUID == 0)); then # PostgreSQL refuses to run as root.
    user=$(id -u postgres 2>/dev/null || id -u nobody)
    chown -R "$user" "$socket" "$data"
    launch+=(--reuid "$user" --regid "$(id -g "$user")" --clear-groups)
fi

cd /
unset "${!PG@}"
if [[ ! -e $data/PG_VERSION ]]; then
    "${launch[@]}" "$HOLDFAST_PG_BIN/initdb" --pgdata "$data" --username postgres --auth trust --encoding UTF8 \
        --locale C.UTF-8 --no-sync >/dev/null
fi
exec "${launch[@]}" "$HOLDFAST_PG_BIN/postgres" -D "$data" -k "$socket" -p 5432 -c listen_addresses= \
    -c max_connections=200 -c lc_messages=C "$@"
