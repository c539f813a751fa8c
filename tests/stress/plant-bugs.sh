#!/usr/bin/env bash
# Plants each bug of planted/ in turn in a copy of the source, and fails unless the stress run finds it.
# Usage: plant-bugs.sh FOLDER [NAME...], beside a PostgreSQL. The copy and its build stay in FOLDER for the next time.
#        plant-bugs.sh --check only checks that each patch still applies.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$(cd "$here/../.." && pwd)
folder=${1:?Usage: plant-bugs.sh FOLDER [NAME...], or plant-bugs.sh --check}
patches=("$here"/planted/*.patch)
status=0

plant() {
    patch --strip 1 --force --silent --no-backup-if-mismatch --input "$@"
}

if [[ $folder == --check ]]; then
    for patch in "${patches[@]}"; do
        plant "$patch" --dry-run --directory "$root" || { echo "$patch no longer applies" && status=1; }
    done
    exit "$status"
fi

# Files keep their times, so a second run compiles only what was edited.
mkdir -p "$folder"
cd "$folder"
parts=(CMakeLists.txt CMakePresets.json README.md cli cmake demo docs mappers migrations offline_locks orm tests unitofwork)
rm -rf "${parts[@]}"
tar -c -C "$root" "${parts[@]}" | tar -x
# What gets patched is compiled on its own, and afresh in case a run broke off with a bug in it.
mapfile -t patched < <(sed -n 's|^+++ b/||p' "${patches[@]}" | sort -u)
touch "${patched[@]}"
for file in "${patched[@]}"; do
    echo "set_source_files_properties($file DIRECTORY ${file%%/*} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)"
done >>CMakeLists.txt
cmake --preset test --log-level=WARNING >/dev/null

# Timing decides what collides, so a bug that is missed gets longer runs.
is_found() {
    local seconds
    for seconds in 5 15 45; do
        build/test/bin/holdfast-stress --seconds "$seconds" --no-control >said 2>&1 && continue
        grep -m 1 -E "^  ($1): " said && return
    done
    cat said
    return 1
}

for patch in "${patches[@]}"; do
    name=$(basename "$patch" .patch)
    (($# == 1)) || [[ " ${*:2} " == *" $name "* ]] || continue
    plant "$patch"
    cmake --build build/test --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target holdfast-stress >built ||
        { cat built && exit 1; }
    echo "$name"
    is_found "$(sed -n 's/^Found as: //p' "$patch")" || { echo "  was not found" && status=1; }
    sed -n 's:^+++ b/::p' "$patch" | xargs -I{} cp "$root/{}" {}
done
exit "$status"
