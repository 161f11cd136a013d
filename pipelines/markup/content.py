"""Which lines are the main content: those of the box with the most prose and the fewest links."""

from itertools import accumulate

from seospider.pipelines.markup.layout import Layout, Line


def _worth(line: Line) -> int:
    return -len(line.text) if line.chrome else len(line.text) - 2 * line.linked


def main_lines(layout: Layout) -> set[int]:
    totals = [0, *accumulate(map(_worth, layout.lines))]
    best = max(layout.boxes, key=lambda box: totals[box.stop] - totals[box.start], default=range(0))
    return {number for number in best if not layout.lines[number].chrome}
