#!/usr/bin/env bash
# Builds targets of this folder against the release, as git's history has it. They end up in FOLDER/build/test/bin.
set -euo pipefail
release=d336ef4
here=$(cd "$(dirname "$0")" && pwd)
folder=${1:?Usage: build-release.sh FOLDER TARGET...}

if ! git -C "$here" cat-file -e "$release^{commit}"; then
    echo "Cannot build the release: commit $release is not here. Use a full clone." >&2
    exit 1
fi
# Files keep their times, so a second run compiles only what was edited.
mkdir -p "$folder"
git -C "$here/../.." archive "$release" | tar -x -C "$folder"
rm -rf "$folder/tests/compat"
cp -pR "$here" "$folder/tests/compat"
cd "$folder"
cmake --preset test --log-level=WARNING >/dev/null
cmake --build build/test --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${@:2}"
