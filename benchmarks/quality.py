"""Every figure of quality, beside its floor. Takes the folder of labelled data.

Each figure is a share, and higher is better. It exits with 1 if one is below its floor.
"""

import argparse
import math
import sys
import tomllib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks import answers, campus, city, duplicates, extraction, relevance, typos
from benchmarks.harness import table

FLOORS = Path(__file__).with_name("floors.toml")
SLACK = 0.003  # by which a figure may fall short of the best that it has been
# The longest first, so that the processes finish together.
PARTS = {
    "campus": campus.figures,
    "typos": typos.figures,
    "city": city.figures,
    "relevance": relevance.figures,
    "answers": answers.figures,
    "extraction": extraction.figures,
    "duplicates": duplicates.figures,
}
HEADER = """\
# The least that each figure of `make quality` may be. `ARGS=--raise` lifts them to the present
# figures, less a slack of {slack}. To lower one, edit it in a commit that says why.
"""


def below_their_floors(figures, floors):
    """A figure that has a floor and is no longer measured counts as below it."""
    return [
        f"{part}: {name}"
        for part, measured in figures.items()
        for name, floor in floors.get(part, {}).items()
        if not measured.get(name, -1) >= floor
    ]


def raised(figures, floors):
    lines = [HEADER.format(slack=SLACK)]
    for part in PARTS:
        least = dict(floors.get(part, {}))
        for name, figure in figures.get(part, {}).items():
            least[name] = max(least.get(name, 0), math.floor((figure - SLACK) * 1e4) / 1e4)
        lines += [f"[{part}]", *(f'"{name}" = {floor}' for name, floor in least.items()), ""]
    return "\n".join(lines)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=[*PARTS], metavar="PART")
    parser.add_argument("--raise", dest="lift", action="store_true", help="lift the floors")
    options = parser.parse_args()
    floors = tomllib.loads(FLOORS.read_text("utf-8"))
    with ProcessPoolExecutor() as pool:
        running = {part: pool.submit(PARTS[part], options.data) for part in options.only}
        figures = {part: future.result() for part, future in running.items()}
    table(
        ("part", "figure", "now", "floor"),
        (
            (part, name, f"{figure:.4f}", f"{floors.get(part, {}).get(name, math.nan):.4f}")
            for part, measured in figures.items()
            for name, figure in measured.items()
        ),
    )
    if fallen := below_their_floors(figures, floors):
        sys.exit("\n  ".join(["Below their floors:", *fallen]))
    if options.lift:
        FLOORS.write_text(raised(figures, floors), "utf-8")


if __name__ == "__main__":
    main()
