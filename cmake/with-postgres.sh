#!/usr/bin/env bash
# Runs a command beside a private PostgreSQL, which is gone afterwards however the command ends.
# Usage: with-postgres.sh [--as VARIABLE] [--keep DATA_FOLDER] COMMAND...
#   --as    the variable that tells the command the server's URL (default: HOLDFAST_TEST_URL)
#   --keep  store the data durably in this folder, and leave it there
# HOLDFAST_PG_BIN chooses the folder of PostgreSQL's programs; the default is the newest one installed.
set -euo pipefail

variable=HOLDFAST_TEST_URL data=
settings=(-c fsync=off -c full_page_writes=off)
while :; do
    case ${1:?Usage: with-postgres.sh [--as VARIABLE] [--keep DATA_FOLDER] COMMAND...} in
    --as) variable=$2 ;;
    --keep) data=$2 settings=(-c fsync=on) ;;
    *) break ;;
    esac
    shift 2
done

if [[ -z ${HOLDFAST_PG_BIN:-} ]]; then
    initdb=$(compgen -G '/usr/lib/postgresql/*/bin/initdb' | sort -V | tail -n 1 || command -v initdb || true)
    HOLDFAST_PG_BIN=${initdb%/*}
fi
if [[ ! -x $HOLDFAST_PG_BIN/initdb ]]; then
    echo "Cannot start PostgreSQL: initdb was not found. Install the server, or set HOLDFAST_PG_BIN to its folder." >&2
    exit 1
fi
export HOLDFAST_PG_BIN
unset DATABASE_URL "${!PG@}"

# Not TMPDIR: a socket's path must be short, and the server's user must be able to reach it.
folder=$(mktemp -d /tmp/holdfast.XXXXXXXX)
server='' command=''

clean_up() {
    trap '' INT TERM HUP
    if [[ $command ]] && kill -TERM "$command" 2>/dev/null; then
        wait "$command" || true
    fi
    if [[ $server ]] && kill -INT -- "-$server" 2>/dev/null; then
        wait "$server" || true
    fi
    rm -rf "$folder"
}
trap clean_up EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

set -m # In a process group of its own, the server outlives Ctrl-C until the command has ended.
"$(dirname "$0")/postgres.sh" "$folder" "${data:-$folder/data}" "${settings[@]}" >"$folder/log" 2>&1 </dev/null &
server=$!
set +m

url="postgresql:///postgres?host=$folder&port=5432&user=postgres"
until "$HOLDFAST_PG_BIN/pg_isready" --quiet --dbname "$url"; do
    if ! kill -0 "$server" 2>/dev/null; then
        echo "PostgreSQL did not start:" >&2
        cat "$folder/log" >&2
        exit 1
    fi
    sleep 0.05
done

# In the background, so that a signal to this script is handled at once; the trap lets Ctrl-C reach the command.
(
    trap - INT QUIT
    export "$variable=$url"
    exec "$@"
) <&0 &
command=$!
status=0
wait "$command" || status=$?
command=''
((status == 0)) || exit "$status"
