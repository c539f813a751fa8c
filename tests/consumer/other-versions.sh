#!/usr/bin/env bash
# Runs the tests with another libpqxx, the newest PostgreSQL and GCC 14, all from conda-forge. Needs micromamba.
# Usage: other-versions.sh LIBPQXX_VERSION [CTEST_OPTION...]
set -euo pipefail
cd "$(dirname "$0")/../.."
version=${1:?Usage: other-versions.sh LIBPQXX_VERSION [CTEST_OPTION...]}

# Not in the checkout: as root, the server runs as a user who may not be able to enter that.
prefix=${HOLDFAST_CONDA_PREFIX:-/var/tmp/holdfast-libpqxx-$version-$EUID}
[[ -d $prefix ]] ||
    micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "libpqxx=$version" postgresql gxx=14

# Those builds of libpqxx need a newer libstdc++ than GCC 12's. The other libraries stay the system's.
export CXX=$prefix/bin/g++
export CCACHE_DISABLE=1 # It cannot tell apart two copies of one compiler that find different headers.
multiarch=$(g++ -print-multiarch)
flags="--sysroot=/ -isystem /usr/include/$multiarch -B/usr/lib/$multiarch -Wl,-rpath-link,/usr/lib/$multiarch"
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig HOLDFAST_PG_BIN=$prefix/bin LDFLAGS=-Wl,-rpath,$prefix/lib
cmake --preset test -B "build/libpqxx-$version" -DCMAKE_CXX_FLAGS="$flags" --log-level=WARNING >/dev/null
cmake --build "build/libpqxx-$version" --parallel "$(nproc)" --target "${HOLDFAST_TARGET:-all}"
"$HOLDFAST_PG_BIN/postgres" --version
echo "libpqxx $(pkg-config --modversion libpqxx)"
ctest --test-dir "build/libpqxx-$version" --parallel "$(nproc)" --output-on-failure --label-exclude slow "${@:2}"
