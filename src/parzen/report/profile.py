"""What is known of one column, ready for any form of output."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from parzen.report.chart import Chart


class Finding(NamedTuple):
    topic: str
    text: str
    weight: float = 0.0
    """Above 0 if it deserves a second look, and greater the more it does."""


class Bar(NamedTuple):
    label: str
    rows: int


@dataclass
class Profile:
    name: str
    kind: str
    count: int = 0
    """The values that were described: neither missing nor infinite."""
    missing: int = 0
    facts: dict[str, Any] = field(default_factory=dict)
    """As JSON holds them."""
    findings: list[Finding] = field(default_factory=list)
    figures: dict[str, str] = field(default_factory=dict)
    """Summary statistics in words."""
    chart: Chart | None = None
    levels: list[Bar] = field(default_factory=list)
    """In place of a chart, for a column with few different values."""
    bins: list[Bar] = field(default_factory=list)
    groups: list["Profile"] = field(default_factory=list)

    def note(self, topic: str, text: str, weight: float = 0.0) -> None:
        self.findings.append(Finding(topic, text, weight))

    def news(self, whole: "Profile") -> list[Finding]:
        """A group's notable findings on topics where the whole column has none."""
        known = {finding.topic for finding in whole.findings}
        known |= {"spike", "outliers"} if known & {"spike", "heaping", "outliers"} else set()
        return [found for found in self.findings if found.weight > 2 and found.topic not in known]

    def to_dict(self) -> dict[str, Any]:
        head = {"name": self.name, "kind": self.kind, "count": self.count, "missing": self.missing}
        findings = [
            {"topic": topic, "text": text, "notable": bool(weight)}
            for topic, text, weight in self.findings
        ]
        groups = {"groups": [group.to_dict() for group in self.groups]} if self.groups else {}
        return head | self.facts | {"findings": findings} | groups
