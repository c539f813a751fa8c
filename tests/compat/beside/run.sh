#!/usr/bin/env bash
# Builds the release in RELEASE_FOLDER, and runs it beside the build in BUILD_FOLDER. Needs with-postgres.sh around it.
set -euo pipefail
build=${1:?Usage: run.sh BUILD_FOLDER RELEASE_FOLDER}
release=${2:?Usage: run.sh BUILD_FOLDER RELEASE_FOLDER}

"$(dirname "$0")/../build-release.sh" "$release" test_compat compat-clerk
cmake --build "$build" --target test_compat_beside

"$release/build/test/bin/test_compat" # What the fast tests ask of today's code must be true of the release.
HOLDFAST_RELEASED_CLERK=$release/build/test/bin/compat-clerk "$build/bin/test_compat_beside"
