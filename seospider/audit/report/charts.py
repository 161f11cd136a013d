"""The geometry of the charts. The template draws them as SVG and names their parts."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from seospider.audit.graph import UNREACHED
from seospider.audit.overview import Section

DEEPEST_COLUMN = 8  # holds all greater depths too; with the unreachable, ten columns fit a phone
FLOW_HEIGHT = 40  # pixels of ribbon for each section; makes the chart as tall as its neighbour
LABEL_HEIGHT, GAP = 16, 8  # pixels: a line of text, and the space between two sections


@dataclass(frozen=True, slots=True)
class Span:
    start: float
    size: float

    @property
    def end(self) -> float:
        return self.start + self.size

    @property
    def middle(self) -> float:
        return self.start + self.size / 2


@dataclass(frozen=True, slots=True)
class Ribbon:
    source: int  # sections, by their place in the list
    target: int
    share: float
    path: str  # 100 units wide, and as high as the chart in pixels


@dataclass(frozen=True, slots=True)
class FlowChart:
    height: float
    sent: list[tuple[Span, float]]  # for each section, its bar and its share of all rank
    received: list[tuple[Span, float]]
    ribbons: list[Ribbon]


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.001 else f"{share:.1%}".replace(".0%", "%")


def stack(sizes: Iterable[float], whole: float = 100) -> list[Span]:
    """End to end, in hundredths of the whole."""
    spans: list[Span] = []
    for size in sizes:
        start = spans[-1].end if spans else 0
        spans.append(Span(round(start, 2), round(100 * size / (whole or 1), 2)))
    return spans


def class_totals(classes: Mapping[str, Mapping[str, int]]) -> dict[str, int]:
    return {name: sum(reasons.values()) for name, reasons in classes.items()}


def depth_columns(clicks: Mapping[int, int]) -> dict[int, int]:
    """Every depth up to the greatest, empty ones too, then the unreachable if there are any."""
    pages = Counter[int]()
    for depth, number in clicks.items():
        pages[min(depth, DEEPEST_COLUMN)] += number
    depths = [*range(max(pages, default=UNREACHED) + 1), *({UNREACHED} & pages.keys())]
    return {depth: pages[depth] for depth in depths}


def flow_chart(sections: Sequence[Section]) -> FlowChart:
    """A Sankey diagram, with each section as a source on the left and a target on the right."""
    flows = [[source.flows.get(target.name, 0) for target in sections] for source in sections]
    sent = [sum(row, 0.0) for row in flows]
    received = [sum(column, 0.0) for column in zip(*flows, strict=True)]
    scale = FLOW_HEIGHT * len(sections) / (sum(sent) or 1)
    left, right, top = [], [], 0.0
    for out, in_ in zip(sent, received, strict=True):
        height = max(out * scale, in_ * scale, LABEL_HEIGHT) + GAP
        left.append((Span(top + (height - out * scale) / 2, out * scale), out))
        right.append((Span(top + (height - in_ * scale) / 2, in_ * scale), in_))
        top += height
    ribbons = []
    for source, shares in enumerate(flows):
        for target, share in enumerate(shares):
            if share:
                start = left[source][0].start + scale * sum(shares[:target])
                end = right[target][0].start + scale * sum(row[target] for row in flows[:source])
                ribbons.append(Ribbon(source, target, share, _band(start, end, share * scale)))
    return FlowChart(top, left, right, ribbons)


def _band(start: float, end: float, width: float) -> str:
    width = max(width, 0.5)  # a trickle still shows
    a, b, c, d = (f"{y:.1f}" for y in (start, end, end + width, start + width))
    return f"M0 {a}C50 {a} 50 {b} 100 {b}V{c}C50 {c} 50 {d} 0 {d}Z"
