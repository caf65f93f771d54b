# shellcheck shell=bash
# What ./dev installs: Debian packages system-wide, everything else in the tools folder.

KW_TOOLS=$(realpath -m "${KW_TOOLS:-.tools}")
export KW_TOOLS

build_packages=(ninja-build ccache pkg-config libsimdjson-dev librdkafka-dev libboost1.81-dev
  libboost-url1.81-dev libsqlite3-dev libspdlog-dev libfmt-dev libgtest-dev libgmock-dev libzstd-dev libisal-dev
  libssl-dev libre2-dev libyaml-cpp-dev libcli11-dev libxxhash-dev libabsl-dev prometheus-cpp-dev libmimalloc-dev
  ca-certificates)
test_packages=(python3-pytest python3-yaml jq openssl sqlite3 zstd)
packaging_packages=(dpkg-dev file)

fail() {
  echo "dev: $*" >&2
  exit 2
}

install_packages() {
  local missing=() package sudo=()
  # Elsewhere than on Debian and its kin, CMake names what is missing.
  command -v dpkg-query >/dev/null || return 0
  for package; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
}

# install_command COMMAND PACKAGE...: Debian's packages, unless COMMAND is on PATH from elsewhere.
install_command() {
  command -v "$1" >/dev/null || install_packages "${@:2}"
}

# need COMMAND NAME: for the tools that are newer than Debian's. CMakeLists.txt and package.json check versions.
need() {
  command -v "$1" >/dev/null || fail "$1 is not on PATH: install $2"
}

install_build_tools() {
  need g++ "GCC 16"
  need cmake "CMake 4.4"
  need npm "Node.js 26"
  install_packages "${build_packages[@]}" "$@"
}

# install_tool NAME VERSION COMMAND...: has COMMAND fill the folder NAME, unless it already holds VERSION.
install_tool() {
  local folder=$KW_TOOLS/$1 version=$2
  mkdir -p "$KW_TOOLS"
  (
    flock 9
    [[ -f $folder.version && $(<"$folder.version") == "$version" ]] && exit
    echo "Installing $1 in $folder" >&2
    rm -rf "$folder" "$folder.version"
    "${@:3}" "$folder" >&2
    echo "$version" >"$folder.version"
  ) 9>"$folder.lock"
  PATH=$folder/bin:$PATH
}

# Needs nothing from PyPI: Debian's pytest and PyYAML stand in where Python 3.15 has none.
debian_pytest() {
  local flags=()
  need python3.15 "Python 3.15"
  # Debian's is too old to explain a failed assertion on this Python.
  python3.15 -c 'import pytest' 2>/dev/null || flags=(--assert=plain)
  python3.15 -c 'import sys; sys.path.append("/usr/lib/python3/dist-packages"); import pytest; sys.exit(pytest.main())' \
    "${flags[@]}" "$@"
}

make_venv() {
  need python3.15 "Python 3.15"
  python3.15 -m venv "$1"
  "$1/bin/pip" install -q --disable-pip-version-check -r tests/requirements.txt
}

install_python() {
  install_tool python "$(cat .python-version tests/requirements.txt)" make_venv
}

# install_conda NAME PACKAGE...
install_conda() {
  command -v micromamba >/dev/null || fail "${*:2} come from conda-forge: install micromamba and put it on PATH"
  install_tool "$1" "${*:2}" micromamba create -q -y --override-channels -c conda-forge "${@:2}" -p
}

copy_kafka_jars() {
  need mvn "Maven 3.10"
  mvn -q -B -f tests/support/kafka-pom.xml \
    org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies "-DoutputDirectory=$1"
}

install_kafka() {
  need java "Java 25"
  install_tool kafka "$(<tests/support/kafka-pom.xml)" copy_kafka_jars
}

install_servers() {
  install_packages "${test_packages[@]}" "${packaging_packages[@]}"
  install_command etcd etcd-server
  install_command chromium chromium
  install_conda kubernetes kubernetes-server=1.34 kubernetes-client=1.34 kubernetes-helm=4
  install_kafka
}
