"""parzen and its peers, timed side by side. Run `python -m benchmarks --help`."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "tests"))  # errors are measured by their oracle
