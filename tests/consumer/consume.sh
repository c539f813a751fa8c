#!/usr/bin/env bash
# Builds project/ outside the checkout by one route, runs it, and looks at what it stored.
# Usage: consume.sh ROUTE BUILD_FOLDER, under with-postgres.sh.
set -euo pipefail
route=$1 build=$2
source=$(cd "$(dirname "$0")/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$source/tests/consumer/project/." "$scratch"
cd "$scratch"

install_and_move() {
    cmake --install "$build" --prefix "$scratch/first" >/dev/null
    mv first prefix
}

# What only Holdfast's tests, command and demo need must not be looked for.
configure() {
    cmake -S . -B out -G Ninja --no-warn-unused-cli -DROUTE="$route" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
        -DCMAKE_DISABLE_FIND_PACKAGE_{doctest,rapidcheck,CLI11}=ON -DCMAKE_UNITY_BUILD=ON "$@"
}

build_with_cmake() {
    configure "$@"
    if grep -E -- ' -W(all|error)|/(demo|tests|cli)/' out/compile_commands.json; then
        echo "Holdfast's own flags or targets reached its user." >&2
        exit 1
    fi
    cmake --build out
    out/migrate "$HOLDFAST_TEST_URL"
}

case $route in
find_package)
    install_and_move
    build_with_cmake -DCMAKE_PREFIX_PATH="$scratch/prefix"
    ;;
pkg_config)
    install_and_move
    mkdir out
    folder=$(dirname "$(find "$scratch/prefix" -name holdfast.pc)")
    read -ra flags <<<"${CXXFLAGS:-} $(PKG_CONFIG_PATH=$folder:${PKG_CONFIG_PATH:-} pkg-config --cflags --libs holdfast)"
    "${CXX:-c++}" -std=c++20 main.cpp "${flags[@]}" -o out/consumer
    prefix/bin/holdfast migrate up --dir migrations --url "$HOLDFAST_TEST_URL"
    ;;
other_pqxx)
    install_and_move
    refused() { # VERSION LIBS MESSAGE
        mkdir -p other
        printf 'Name: libpqxx\nDescription:\nVersion: %s\nCflags: %s\nLibs: %s\n' "$1" "$(pkg-config --cflags libpqxx)" "$2" >other/libpqxx.pc
        rm -rf out
        ! PKG_CONFIG_PATH=$scratch/other:${PKG_CONFIG_PATH:-} configure -DCMAKE_PREFIX_PATH="$scratch/prefix" >log 2>&1 &&
            tr -s ' \n' ' ' <log | grep -q "$3"
    }
    refused 99.1.0 "$(pkg-config --libs libpqxx)" "but pkg-config finds 99.1"
    refused "$(pkg-config --modversion libpqxx)" -lm "cannot be used from C++20"
    exit
    ;;
deb)
    cpack --config "$build/CPackConfig.cmake" -B "$scratch/package"
    # Unpacked rather than installed, which needs no root and leaves the machine as it was.
    dpkg-deb --extract package/holdfast_*.deb root
    root/usr/bin/holdfast --help >/dev/null
    build_with_cmake -DCMAKE_PREFIX_PATH="$scratch/root/usr"
    ;;
add_subdirectory) build_with_cmake -DHOLDFAST_SOURCE="$source" ;;
fetch_content)
    git init --quiet --initial-branch=main origin
    tar -C "$source" --exclude=./build --exclude=./.git --exclude=./.cache -c . | tar -C origin -x
    git -C origin add .
    git -C origin -c user.name=test -c user.email=test@example.invalid commit --quiet --message=Snapshot
    build_with_cmake -DHOLDFAST_SOURCE="$scratch/origin"
    ;;
esac

query() { "$HOLDFAST_PG_BIN/psql" "$HOLDFAST_TEST_URL" -X -At -v ON_ERROR_STOP=1 "$@"; }
diff <(out/consumer "$HOLDFAST_TEST_URL") - <<<"2 orders before; added 1"
diff <(query -c "SELECT o.id, version, item FROM orders o LEFT JOIN order_lines l ON order_id = o.id ORDER BY 1, l.id") - <<'END'
1|1|
42|2|chain
42|2|anchor
END
