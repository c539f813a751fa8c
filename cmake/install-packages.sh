#!/usr/bin/env bash
# Installs those of the named Debian packages that are missing, and leaves no new service running.
set -euo pipefail

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian, so nothing is installed for you. The command needs your system's equivalents of: $*"
    exit 0
fi

installed() {
    # Any version of the server will do.
    if [[ $1 == postgresql ]]; then
        [[ ${HOLDFAST_PG_BIN:-} ]] || compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null
    else
        [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
    fi
}

missing=()
for package; do
    installed "$package" || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

if ((EUID != 0)); then
    echo "Missing packages: ${missing[*]}"
    if ! command -v sudo >/dev/null; then
        echo "Cannot install them without sudo. As root, run: apt-get install ${missing[*]}"
        exit 1
    fi
    exec sudo "$0" "${missing[@]}"
fi

echo "Installing: ${missing[*]}"
if [[ " ${missing[*]} " == *" postgresql "* ]]; then
    no_cluster=/etc/postgresql-common/createcluster.d/holdfast.conf
    trap 'rm -f "$no_cluster"' EXIT
    install -D -m 644 <(echo 'create_main_cluster = false') "$no_cluster"
fi
apt-get update -qq || true # One broken source need not stop the rest.
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" </dev/null
if [[ " ${missing[*]} " == *" pgbouncer "* ]]; then
    invoke-rc.d pgbouncer stop || true
    update-rc.d pgbouncer disable || true
fi
