#!/usr/bin/env bash
# Becomes a private PostgreSQL server, which listens only on a Unix socket in SOCKET_FOLDER and ends with its parent.
# Usage: postgres.sh SOCKET_FOLDER DATA_FOLDER [POSTGRES_OPTION...]
# A cluster is made in DATA_FOLDER if it holds none. HOLDFAST_PG_BIN names the folder of PostgreSQL's programs.
# If HOLDFAST_PG_CACHE names a folder, the first new cluster is archived there, and later ones are copies of it.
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
initdb=("$HOLDFAST_PG_BIN/initdb" --username postgres --auth trust --encoding UTF8 --locale C.UTF-8 --no-sync)
key=$(cksum <<<"$EUID $(date -r "${initdb[0]}" +%s) ${initdb[*]}")
archive=${HOLDFAST_PG_CACHE:+$HOLDFAST_PG_CACHE/${key%% *}.tar}
if [[ ! -e $data/PG_VERSION && -e $archive ]]; then
    tar -C "$data" -xf "$archive"
elif [[ ! -e $data/PG_VERSION ]]; then
    "${launch[@]}" "${initdb[@]}" "$data" >/dev/null
    if [[ $archive ]]; then
        mkdir -p "$HOLDFAST_PG_CACHE"
        tar -C "$data" -cf "$archive.$$" .
        mv "$archive.$$" "$archive" # A server that starts meanwhile sees all of it or nothing.
    fi
fi
exec "${launch[@]}" "$HOLDFAST_PG_BIN/postgres" -D "$data" -k "$socket" -p 5432 -c listen_addresses= \
    -c max_connections=200 -c lc_messages=C "$@"
