"""Everything that a report says, whatever its form."""

from typing import Any, NamedTuple

from parzen.densities.wording import counted, joined
from parzen.report.profile import Finding, Profile
from parzen.report.rows import UnusualRows
from parzen.report.spelling import label

_HIGHLIGHTS = 8


class Contents(NamedTuple):
    source: str | None
    rows: int
    repeats: int | None
    by: str | None
    columns: list[Profile]
    unusual: UnusualRows
    notes: list[str]

    @property
    def size(self) -> str:
        return joined(
            [
                counted(self.rows, "row"),
                counted(len(self.columns), "column"),
                f"grouped by {label(self.by)}" * (self.by is not None),
                counted(self.repeats, "duplicate row") if self.repeats else "",
            ]
        )

    @property
    def highlights(self) -> list[tuple[int, Finding]]:
        """The weightiest findings, with their columns' places. No column or topic crowds it."""
        ranked = sorted(
            (
                (at, finding)
                for at, column in enumerate(self.columns)
                for finding in column.findings
            ),
            key=lambda pair: -pair[1].weight,
        )
        chosen: list[tuple[int, Finding]] = []
        for at, finding in ranked:
            same_column = sum(at == other for other, _ in chosen)
            same_topic = sum(finding.topic == other.topic for _, other in chosen)
            if finding.weight and same_column < 2 and same_topic < 4 and len(chosen) < _HIGHLIGHTS:
                chosen.append((at, finding))
        return chosen

    def to_dict(self) -> dict[str, Any]:
        return {
            "source": self.source,
            "rows": self.rows,
            "duplicate_rows": self.repeats,
            "by": self.by,
            "columns": [column.to_dict() for column in self.columns],
            "unusual_rows": [row.facts for row in self.unusual.rows],
            "notes": self.notes,
        }
