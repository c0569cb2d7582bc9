"""Tables from files as people really save them.

A problem raises `ValueError` with a message for the person at the command line.
"""

from parzen.data.files.column import Column
from parzen.data.files.examples import read_example
from parzen.data.files.formats import read_table
from parzen.data.files.options import ReadOptions
from parzen.data.files.table import Table
from parzen.data.files.variables import read_columns, read_variables

__all__ = [
    "Column",
    "ReadOptions",
    "Table",
    "read_columns",
    "read_example",
    "read_table",
    "read_variables",
]
