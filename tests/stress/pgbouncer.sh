#!/usr/bin/env bash
# Becomes a private PgBouncer in transaction mode with two server connections, which ends with its parent.
# Usage: pgbouncer.sh SOCKET_FOLDER SERVER_SOCKET_FOLDER
set -euo pipefail

cat >"$1/pgbouncer.ini" <<END
[databases]
postgres = host=$2 port=5432 user=postgres

[pgbouncer]
listen_addr =
listen_port = 5432
unix_socket_dir = $1
auth_type = any
pool_mode = transaction
default_pool_size = 2
max_db_connections = 2
server_login_retry = 0.1
log_connections = 0
log_disconnections = 0
END

launch=(setpriv --pdeathsig KILL)
if ((EUID == 0)); then # PgBouncer refuses to run as root, and only the server's user can reach the server's socket.
    chown -R --reference "$2" "$1"
    user=$(stat --format %u "$2")
    launch+=(--reuid "$user" --regid "$(id -g "$user")" --clear-groups)
fi
PATH=$PATH:/usr/sbin exec "${launch[@]}" pgbouncer "$1/pgbouncer.ini"
