"""What the black-box tests share. tests/cli may import only the modules that need no package from PyPI."""

from pathlib import Path
from typing import Any

type Json = dict[str, Any]

ROOT = Path(__file__).parents[2]
DATA = ROOT / "tests/data"
