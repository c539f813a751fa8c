#!/usr/bin/env bash
# Checks the given files and folders, named from the project's root, or else everything.
# clang-tidy reads a target's sources several at a time, and sees a header through the sources that include it.
# Version 22 is the first that skips system headers, which makes it three times as fast.
set -euo pipefail
cd "$(dirname "$0")/.."

paths=("${@%/}")
((${#paths[@]} > 0)) || paths=(.)
files() { find "${paths[@]}" \( -path ./build -o -path ./.git -o -path ./.cache \) -prune -o -type f \( "$@" \) -print0; }
status=0

files -name '*.cpp' -o -name '*.hpp' | xargs -0r clang-format --dry-run --Werror || status=1
files -name '*.sh' -o -name run | xargs -0r shellcheck || status=1
cmake/check-includes.sh || status=1

cmake --preset lint --log-level=WARNING >/dev/null
mapfile -d '' sources < <(files -name '*.cpp' | xargs -0r realpath -sz)
units=()
while read -r unit; do
    if ((${#sources[@]} > 0)) && grep -qsFf <(printf '%s\n' "${sources[@]}") "$unit" <(echo "$unit"); then
        units+=("$unit")
    fi
done < <(sed -n 's/^ *"file": "\(.*\)",\{0,1\}$/\1/p' build/lint/compile_commands.json | sort -u)
if ((${#units[@]} > 0)); then
    printf '%s\0' "${units[@]}" | xargs -0 -n 1 -P "$(nproc)" clang-tidy-22 --quiet -p build/lint 2>&1 |
        sed '/^[0-9]* warnings\{0,1\} generated\.$/d' || status=1
fi
exit "$status"
