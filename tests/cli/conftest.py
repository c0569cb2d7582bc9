import shlex

import pytest

from parzen.cli import compiling, main


@pytest.fixture(scope="session", autouse=True)
def _say_compiling_beforehand():
    """It is said once in a process, and would otherwise fall to whichever test compiles first."""
    compiling.announce()


@pytest.fixture
def parzen(tmp_path, monkeypatch, capsys):
    """Run a command in an empty folder, check its status and return what it printed."""
    monkeypatch.chdir(tmp_path)

    def run(command, status=0):
        found = main(shlex.split(command))
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed

    return run
