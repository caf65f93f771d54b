# shellcheck shell=bash
# The checks of ./dev lint.

# files PATTERN...: the project's own, committed or not.
files() {
  git ls-files --cached --others --exclude-standard "$@"
}

lint_format() {
  install_packages clang-format-22
  files '*.cpp' '*.hpp' | xargs clang-format-22 --dry-run --Werror
}

lint_python() {
  install_python
  ruff format --check .
  ruff check .
  mypy
}

lint_shell() {
  install_packages shellcheck
  files dev .ci/run deploy/debian '*.sh' | xargs shellcheck --external-sources
}

lint_dashboard() {
  install_build_tools
  [[ dashboards/node_modules/.package-lock.json -nt dashboards/package-lock.json ]] || npm --prefix dashboards ci
  npm --prefix dashboards run --silent lint
  npm --prefix dashboards run --silent typecheck
}

# On clang's build, whose precompiled headers it can read.
lint_tidy() {
  local headers
  install_packages clang-tidy-22
  install_python
  build_sanitized address build.ninja >/dev/null
  mapfile -t headers < <(ninja -C build-address -t targets all | grep -o '^[^:]*\.pch\b')
  build_sanitized address "${headers[@]}" >/dev/null
  files '*.cpp' | xargs python scripts/tidy.py
}

lint() {
  local check
  (($#)) || set -- format python shell dashboard tidy
  for check; do
    declare -F "lint_$check" >/dev/null || fail "no check is named '$check': try format, python, shell, dashboard or tidy"
    echo "lint: $check"
    "lint_$check"
  done
}
