#!/usr/bin/env bash
# fuzz.sh TARGET SECONDS: runs one built fuzzer. Its corpus grows in build-fuzz/corpus, where a failing input lands too.
set -euo pipefail
target=$1 seconds=$2
corpus=build-fuzz/corpus/$target
arguments=("-max_total_time=$seconds" -timeout=30 "-artifact_prefix=$corpus-" "$corpus")
[[ ! -d tests/fuzz/seeds/$target ]] || arguments+=("tests/fuzz/seeds/$target")
[[ ! -f tests/fuzz/$target.dict ]] || arguments+=("-dict=tests/fuzz/$target.dict")

mkdir -p "$corpus"
if "build-fuzz/$target" "${arguments[@]}" >"$corpus.log" 2>&1; then
  echo "$target: $(tail -n 1 "$corpus.log")"
else
  tail -n 80 "$corpus.log" >&2
  exit 1
fi
