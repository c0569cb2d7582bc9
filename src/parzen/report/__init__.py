"""`describe`: a table's findings in plain words, as text, JSON or a page."""
