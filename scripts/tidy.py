"""Runs clang-tidy on the given files in parallel, skipping each that has passed before with the same inputs."""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path.cwd()
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "kubewitness/clang-tidy"
TIDY, BUILD = "clang-tidy-22", Path("build-address")
INCLUDE = re.compile(r'^#include "([^"]+)"', re.MULTILINE)


@functools.cache
def direct_includes(file: Path) -> list[Path]:
    candidates = (folder / name for name in INCLUDE.findall(file.read_text()) for folder in (ROOT, file.parent))
    return [path for path in candidates if path.is_file()]


def with_includes(source: Path) -> list[Path]:
    files = [source]
    for file in files:
        files += [header for header in direct_includes(file) if header not in files]
    return files


def passed_marker(source: Path, settings: str) -> Path:
    """Named after the content of the source and of the project's headers in it, wherever the checkout is."""
    digest = hashlib.sha256(settings.replace(str(ROOT), "").encode())
    for file in with_includes(source):
        digest.update(file.read_bytes())
    return PASSED / digest.hexdigest()


def check(source: Path, marker: Path) -> bool:
    done = subprocess.run([TIDY, "-p", BUILD, "--quiet", source], capture_output=True, text=True)
    if done.returncode:
        print(done.stdout or done.stderr, flush=True)
    else:
        marker.touch()
    return done.returncode == 0


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    tool = subprocess.check_output([TIDY, "--version"], text=True) + Path(".clang-tidy").read_text()
    database = json.loads((BUILD / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in database}
    sources = [ROOT / name for name in sys.argv[1:]]
    markers = {source: passed_marker(source, tool + commands.get(source, "")) for source in sources}
    due = {source: marker for source, marker in markers.items() if not marker.exists()}
    with ThreadPoolExecutor(int(os.environ["JOBS"])) as pool:
        failed = list(pool.map(check, due.keys(), due.values())).count(False)
    print(f"clang-tidy: {len(due)} files checked, {len(sources) - len(due)} unchanged, {failed} with findings")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
