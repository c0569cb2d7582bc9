"""Run the examples of tutorial.md, and save their figures as the pictures that it shows.

python docs/illustrate.py [FOLDER]
"""

import doctest
import re
import sys
from pathlib import Path

from matplotlib import pyplot

PAGE = Path(__file__).with_name("tutorial.md")


def main(folder: Path) -> None:
    names = re.findall(r"\]\(images/(.+?)\)", PAGE.read_text(encoding="utf-8"))
    if doctest.testfile(str(PAGE), module_relative=False, encoding="utf-8").failed:
        sys.exit(1)
    for number, name in zip(pyplot.get_fignums(), names, strict=True):
        figure = pyplot.figure(number)
        figure.set(layout_engine="constrained", size_inches=(9, 3))
        figure.savefig(folder / name, dpi=80)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else PAGE.with_name("images"))
