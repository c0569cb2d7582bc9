"""The manual's links, lists and shell examples. pytest runs its Python examples as doctests."""

import gzip
import io
import re
import runpy
import shlex
import sys
from importlib import import_module
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from matplotlib import pyplot

from parzen.cli import main
from parzen.cli.application import application

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text(encoding="utf-8") for path in ROOT.glob("docs/*.md")}
README = (ROOT / "README.md").read_text(encoding="utf-8")
MANUAL = dict(sorted(PAGES.items())) | {ROOT / "README.md": README}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
WRITERS = {
    ".csv": pl.DataFrame.write_csv,
    ".xlsx": pl.DataFrame.write_excel,
    ".parquet": pl.DataFrame.write_parquet,
    ".gz": lambda table, path: path.write_bytes(
        gzip.compress(table.write_csv(separator="\t").encode())
    ),
}

each_page = pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)


def prose_of(page):
    return FENCED.sub("", MANUAL[page])


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def commands_of(page):
    """The words of each use of `parzen`, in a shell block or as a table's first cell."""
    blocks = [code for language, code in FENCED.findall(MANUAL[page]) if language == "sh"]
    lines = re.split(r"\n|&&", "".join(blocks).replace(".venv/bin/", ""))
    lines += re.findall(r"^\| `(parzen [^`]+)`", MANUAL[page], re.MULTILINE)
    return [words for line in lines if "parzen" in (words := shlex.split(line, comments=True))]


@each_page
def test_links_lead_somewhere(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', prose_of(page)):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), link


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES if f"(docs/{page.name})" not in README] == []


@pytest.mark.parametrize("module", ["parzen", "parzen.plot", "parzen.abstract", "parzen.sklearn"])
def test_the_api_page_lists_just_the_public_names(module):
    section = PAGES[ROOT / "docs/api.md"].split(f"## `{module}`\n")[1].split("\n## ")[0]
    listed = re.findall(r"^\| \[`(\w+)`\]", section, re.MULTILINE)
    assert sorted(listed) == sorted(import_module(module).__all__)


def test_the_command_page_lists_every_command():
    listed = re.findall(r"^\| \[`(\w+)`\]", PAGES[ROOT / "docs/command-line.md"], re.MULTILINE)
    assert listed == [command.callback.__name__ for command in application.registered_commands]


def test_python_examples_are_doctests_unless_they_need_a_gpu():
    for text in MANUAL.values():
        for language, code in FENCED.findall(text):
            if language.startswith("py") and 'device="cuda"' not in code:
                assert code.startswith(">>> "), code


@pytest.fixture(scope="module")
def table():
    """It stands for every file that an example reads, so it has all the columns that they name."""
    rng = np.random.default_rng(0)
    numbers = ["amount", "latency", "minutes", "price", "weight"]
    levels = {
        "region": ["north", "south"],
        "churned": ["stayed", "left"],
        "fuel": ["gas", "diesel"],
    }
    columns = {name: rng.lognormal(4, 0.5, 80).round(2) for name in numbers}
    columns |= {name: rng.choice(values, 80) for name, values in levels.items()}
    models = rng.choice(["A1", "A2", "B1", "B2", "C1"], 80)
    return pl.DataFrame(columns | {"maker": models.astype("U1"), "model": models})


@pytest.mark.parametrize("page", [*filter(commands_of, MANUAL)], ids=lambda page: page.name)
def test_shell_examples_run(page, table, tmp_path, monkeypatch, capsys):
    """A page's commands share a folder, so that one can read what another wrote."""
    monkeypatch.chdir(tmp_path)
    for words in commands_of(page):
        outputs = [Path(words[words.index(flag) + 1]) for flag in ("-o", ">") if flag in words]
        for path in map(Path, words):
            if path.suffix in WRITERS and path not in outputs:
                WRITERS[path.suffix](table, path)
        if words[0] == "zcat":
            piped = io.BytesIO(gzip.decompress(Path(words[1]).read_bytes()))
            monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(piped))
        end = words.index(">") if ">" in words else None
        status = main(words[words.index("parzen") + 1 : end])
        printed = capsys.readouterr()
        assert status == 0, (words, printed.err)
        assert outputs[0].stat().st_size if "-o" in words else printed.out, words


def test_the_tutorial_draws_the_pictures_that_it_shows(tmp_path):
    pyplot.close("all")
    runpy.run_path(str(ROOT / "docs/illustrate.py"))["main"](tmp_path)
    pyplot.close("all")
    committed = {path.name for path in ROOT.glob("docs/images/tutorial-*")}
    assert {path.name for path in tmp_path.iterdir()} == committed
