"""A file that is read in pieces gives what it gives when it is read whole."""

import gzip
import io
import shlex
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import parzen as pz
from parzen.cli import main
from parzen.cli import streaming as commands
from parzen.data.files import ReadOptions, read_table, streaming

RNG = np.random.default_rng(0)
AMOUNTS = RNG.gamma(2, 900, 9000).round(2)


def ledger():
    """A title, decimal commas, gaps, quoted line breaks, subtotals and a footer."""
    lines = ["Überweisungen 2024", "", "Notiz;Betrag;Tag"]
    for row, amount in enumerate(AMOUNTS):
        written = "n/a" if row % 97 == 5 else f"{amount:_.2f}".replace(".", ",").replace("_", ".")
        note = '"zwei\nZeilen; ""ja"""' if row % 3 == 1 else "Miete"
        lines.append(f"{note};{written};{row % 28 + 1:02}/{row % 12 + 1:02}/2024")
        lines += ["Subtotal;999.999,00;"] * (row % 1000 == 999) + ["Notiz;Betrag;Tag"] * (
            row == 5000
        )
    return "\n".join([*lines, "Total;123.456,00;", "", "Stand: Ende des Jahres", ""])


CONTENTS = {
    "utf-8": lambda: ledger().encode(),
    "cp1252 with CRLF": lambda: ledger().replace("\n", "\r\n").encode("cp1252"),
    "CR": lambda: ledger().replace("\n", "\r").encode(),
    "utf-16": lambda: ledger().encode("utf-16"),
    "gzip": lambda: gzip.compress(ledger().encode("utf-8-sig")),
}


@pytest.fixture(autouse=True)
def _small_pieces(monkeypatch, tmp_path):
    monkeypatch.setattr(streaming, "BLOCK_BYTES", 40_000)
    monkeypatch.setattr(streaming, "BLOCK_VALUES", 30_000)
    monkeypatch.setattr(streaming, "_BLOCKS_PER_PART", 2)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def parzen(capsys):
    def run(command, status=0):
        found, printed = main(shlex.split(command)), capsys.readouterr()
        assert found == status, printed.err
        return printed

    return run


def densities(printed):
    return pl.read_csv(io.StringIO(printed.out))["density"].to_numpy()


@pytest.mark.parametrize("divided", [False, True])
@pytest.mark.parametrize("kind", CONTENTS)
def test_pieces_follow_the_rules_of_a_whole_file(kind, divided):
    Path("a.csv").write_bytes(content := CONTENTS[kind]())
    whole, part = read_table(content), streaming.Part("a.csv", ReadOptions())
    pieces = [piece for each in (part.divided() if divided else [part]) for piece in each.pieces()]
    assert len(pieces) > 3
    assert pl.concat([piece.table.lines[piece.own] for piece in pieces]).equals(whole.lines)
    for name in "Betrag", "Tag":
        values = pl.concat([piece.column(name).values for piece in pieces])
        assert values.equals(whole.column(name).values)
        assert len(values) == len(AMOUNTS)


def test_a_large_file_is_streamed_unasked_and_says_so(parzen, monkeypatch):
    Path("a.csv").write_text(ledger(), "utf-8")
    whole = parzen("kde a.csv --size 50")
    monkeypatch.setattr(commands, "MOST_BYTES", 100_000)
    streamed = parzen("kde a.csv --size 50")
    assert "from a summary, exactly" in streamed.err
    assert "below the data" in streamed.err
    assert streamed.err.count("subtotal") == 1
    assert densities(streamed) == pytest.approx(densities(whole), rel=1e-3, abs=1e-9)
    for command in "kde a.csv --no-stream", "kde a.csv Betrag --adaptive", "fit a.csv Notiz":
        assert "summary" not in parzen(command).err


@pytest.fixture
def shards():
    frame = pl.DataFrame({"x": RNG.standard_t(3, 200_000), "w": RNG.random(200_000)})
    for index, (start, stop) in enumerate([(0, 0), (0, 150_000), (150_000, 200_000)]):
        frame[start:stop].write_parquet(f"part{index}.parquet")
        frame[start:stop].write_csv(f"part{index}.csv")
    return frame


@pytest.mark.parametrize("how", ["parquet --stream", "parquet", "csv --stream", "csv"])
def test_a_pattern_reads_all_its_files(parzen, shards, how, monkeypatch):
    monkeypatch.setattr(streaming, "BLOCK_BYTES", 1_000_000)
    printed = parzen(f"kde part*.{how} x --weights w --bandwidth 0.1 --size 9 --limits -4,4")
    exact = pz.kde(shards, bandwidth=0.1, weights="w").pdf(np.linspace(-4, 4, 9))
    assert densities(printed) == pytest.approx(exact, abs=1e-4)
    assert ("from a summary, within 0.0" in printed.err) == ("stream" in how)


def test_fit_streams_the_methods_that_take_a_summary(parzen, shards):
    printed = parzen("fit part*.parquet x --stream -o m.parzen")
    assert "from a summary, whose shares are within" in printed.err
    assert pz.load("m.parzen").cdf(1.0) == pytest.approx((shards["x"] <= 1).mean(), abs=3e-3)
    assert "from a summary, within" in parzen("fit part*.parquet --stream --method histogram").out


def test_a_scheduler_gives_the_same_answer(parzen, shards, cluster, monkeypatch):
    monkeypatch.setattr(streaming, "BLOCK_BYTES", 1_000_000)
    for pattern in "part*.parquet", "part*.csv":
        here = parzen(f"kde {pattern} x --size 20 --stream")
        there = parzen(f"kde {pattern} x --size 20 --scheduler {cluster}")
        assert "n = 200,000" in there.err
        assert densities(there) == pytest.approx(densities(here))


@pytest.mark.parametrize(
    ("late", "message"),
    [("oops", "'oops' on line 30002 is not a number"), ("1,5", "is not a number")],
)
def test_a_bad_cell_far_into_the_file_is_named(parzen, late, message):
    Path("a.csv").write_text("x;y\n" + "1.25;2\n3.5;4\n" * 15_000 + f"{late};3\n")
    assert message in parzen("kde a.csv x --stream", 1).err
    assert "skipped column 'x'" in parzen("kde a.csv --stream").err


def test_pieces_cannot_disagree_about_the_decimal_mark(parzen):
    Path("a.csv").write_text("x\ty\n" + "1.250\t2\n3.500\t4\n" * 15_000 + "1.200,5\t3\n")
    assert "pass --decimal" in parzen("kde a.csv x --stream", 1).err
    assert "n = 30,001" in parzen("kde a.csv x --stream --decimal ,").err


@pytest.mark.parametrize("files", [1, 2])
def test_a_mark_that_one_piece_proves_is_not_overruled_by_a_guess(parzen, files):
    early, late = "7\t1\n" * 2000 + "2,5\t1\n", "1.250\t1\n" * 30_000
    for index, text in enumerate([early + late] if files == 1 else [early, late]):
        Path(f"a{index}.csv").write_text("x\ty\n" + text)
    assert "pass --decimal" in parzen("kde a?.csv x --stream", 1).err
    streamed = parzen("kde a?.csv x --size 9 --stream --decimal ,")
    assert densities(streamed) == pytest.approx(densities(parzen("kde a?.csv x --size 9")))


@pytest.mark.parametrize("command", ["kde", "fit"])
def test_a_named_column_may_begin_late(parzen, command):
    Path("a.csv").write_text("x,y\n" + ",1\n" * 40_000 + "".join(f"{x},1\n" for x in AMOUNTS))
    printed = parzen(f"{command} a.csv x --stream")
    assert "n = 9,000; 40,000 missing" in printed.err + printed.out


def test_text_that_begins_late_is_located(parzen):
    Path("a.csv").write_text("x,y\n" + "1.25,2\n" * 1300 + "3.5,4\n" * 4720 + "word,1\n" * 90_000)
    assert " line " in parzen("kde a.csv x --stream", 1).err


@pytest.mark.parametrize("how", ["--stream", "--no-stream"])
def test_files_cannot_mix_numbers_and_times(parzen, how):
    for index, dtype in enumerate([pl.Int32, pl.Date]):
        pl.DataFrame({"x": pl.Series([1, 5, 9]).cast(dtype)}).write_parquet(f"{index}.parquet")
    assert "times" in parzen(f"kde ?.parquet x {how}", 1).err


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("kde part1.csv part2.csv x", "one pattern in quotes"),
        ("kde none*.csv x --stream", "cannot read"),
        ("kde part*.csv x -o part2.csv", "is the input file"),
        ("kde *2.* x", "differ in format"),
        ("kde part*.parquet x --stream --adaptive", "--adaptive needs all the rows"),
        ("fit part*.parquet x --stream --method knn", "--method knn needs all the rows"),
        ("kde --example iris --stream", "cannot be streamed"),
        ("kde part1.parquet x --stream --bandwidth 1e-7", "needs more resolution"),
        ("kde part1.parquet x --scheduler nonsense://x", "cannot be reached"),
        ("kde part1.parquet x --device tpu", "--device 'tpu' is unknown"),
        ("classify --example iris --label species --device tpu", "--device 'tpu' is unknown"),
    ],
)
def test_mistakes_get_one_line(parzen, shards, command, message):
    assert message in parzen(command, 1).err
