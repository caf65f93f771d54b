# shellcheck shell=bash
# ./dev fuzz and ./dev sanitize. The fuzzers share the build that has ASan and UBSan.

export UBSAN_OPTIONS=${UBSAN_OPTIONS:-print_stacktrace=1}
export TSAN_OPTIONS=${TSAN_OPTIONS:-suppressions=$PWD/tests/support/tsan-suppressions.txt}

# configure_sanitized address|thread
configure_sanitized() {
  local flag gcc
  case $1 in
    address) flag=-DKW_FUZZ=ON ;;
    thread) flag=-DKW_SANITIZE=thread ;;
    *) fail "no sanitizer is named '$1': try address or thread" ;;
  esac
  install_build_tools clang-22 libclang-rt-22-dev llvm-22
  # clang takes the standard library of the g++ on PATH rather than Debian's older one.
  gcc=--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")
  configure "build-$1" -DCMAKE_CXX_COMPILER=clang++-22 "-DCMAKE_CXX_FLAGS=$gcc" -DCMAKE_BUILD_TYPE=Sanitize "$flag"
}

# build_sanitized address|thread TARGET...
build_sanitized() {
  configure_sanitized "$1"
  cmake --build "build-$1" -j "$JOBS" --target "${@:2}"
}

# The corpus grows from run to run. An input that fails is saved beside it.
run_fuzzer() {
  local target=$1 seconds=$2 corpus=build-address/corpus/$1
  local arguments=("-max_total_time=$seconds" "-artifact_prefix=$corpus-" "$corpus")
  [[ ! -d tests/fuzz/seeds/$target ]] || arguments+=("tests/fuzz/seeds/$target")
  [[ ! -f tests/fuzz/$target.dict ]] || arguments+=("-dict=tests/fuzz/$target.dict")
  mkdir -p "$corpus"
  if ! "build-address/$target" "${arguments[@]}" >"$corpus.log" 2>&1; then
    tail -n 80 "$corpus.log" >&2
    exit 1
  fi
  echo "$target: $(tail -n 1 "$corpus.log")"
}

fuzz() {
  local seconds=${1:-10} targets=("${@:2}") target
  ((${#targets[@]})) || mapfile -t targets < <(basename -s .cpp tests/fuzz/*.cpp)
  build_sanitized address "${targets[@]}"
  for target in "${targets[@]}"; do
    run_fuzzer "$target" "$seconds"
  done
}

sanitize() {
  local kind
  (($#)) || set -- address thread
  for kind; do
    build_sanitized "$kind" kubewitness unit_tests
    ctest --test-dir "build-$kind" -j "$JOBS" --output-on-failure --no-tests=error
    KUBEWITNESS=build-$kind/kubewitness e2e -m sanitize tests/cli tests/e2e
  done
}
