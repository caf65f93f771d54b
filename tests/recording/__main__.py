"""Records tests/data/scenes.* again: python -m tests.recording CRD_FOLDER"""

import sys
import tempfile
from pathlib import Path

from tests.recording import record
from tests.support.scenes import SCENES

with tempfile.TemporaryDirectory() as work:
    record(Path(work), Path(sys.argv[1]), SCENES)
