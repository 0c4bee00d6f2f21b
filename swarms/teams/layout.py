"""A layered drawing of a team's graph, from top to bottom."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from swarms.teams.graph import Team, ancestry

WIDTH, HEIGHT = 224, 66  # of a step
LANE = 4  # the width of an arrow that passes through a layer
GAP, RISE, MARGIN = 20, 40, 12

Slot = tuple[int, int, int]  # in a layer: the step that an arrow leaves, the one that it reaches, and the layer


@dataclass(frozen=True)
class Layout:
    width: int
    height: int
    corners: dict[int, tuple[int, int]]  # each step's top left
    arrows: dict[tuple[int, int], str]  # SVG paths, by the steps at their ends


def lay_out(team: Team) -> Layout:
    ancestors, depth = ancestry(team.steps), dict[int, int]()
    for number in ancestors:
        depth[number] = max((depth[need] + 1 for need in team.step(number).needs), default=0)

    # A step gets all its ancestors' outputs, so an arrow that others imply would say nothing.
    routes: dict[tuple[int, int], list[Slot]] = {}
    for step in team.steps:
        end, implied = step.number, set[int]().union(*(ancestors[need] for need in step.needs))
        for start in sorted(set(step.needs) - implied):
            passing = [(start, end, layer) for layer in range(depth[start] + 1, depth[end])]
            routes[start, end] = [(start, start, depth[start]), *passing, (end, end, depth[end])]

    above: dict[Slot, list[Slot]] = {(number, number, depth[number]): [] for number in sorted(depth)}
    for route in routes.values():
        for upper, lower in pairwise(route):
            above.setdefault(lower, []).append(upper)
    middles = _middles(above)
    half = max(abs(middle) + _width(slot) // 2 for slot, middle in middles.items()) + MARGIN
    middles = {slot: middle + half for slot, middle in middles.items()}
    return Layout(
        2 * half,
        _top(max(depth.values())) + HEIGHT + MARGIN,
        {number: (middles[number, number, layer] - WIDTH // 2, _top(layer)) for number, layer in depth.items()},
        {ends: _path(route, middles) for ends, route in routes.items()},
    )


def _middles(above: dict[Slot, list[Slot]]) -> dict[Slot, int]:
    """Each layer is centred, and ordered by where its arrows come from, so that few of them cross."""
    layers: defaultdict[int, list[Slot]] = defaultdict(list)
    for slot in above:
        layers[slot[2]].append(slot)
    middles: dict[Slot, int] = {}
    for _, slots in sorted(layers.items()):
        left = -(sum(_width(slot) + GAP for slot in slots) - GAP) // 2
        for slot in sorted(slots, key=lambda slot: fmean([middles[upper] for upper in above[slot]] or [0])):
            middles[slot] = left + _width(slot) // 2
            left += _width(slot) + GAP
    return middles


def _width(slot: Slot) -> int:
    return WIDTH if slot[0] == slot[1] else LANE


def _top(layer: int) -> int:
    return MARGIN + layer * (HEIGHT + RISE)


def _path(route: list[Slot], middles: dict[Slot, int]) -> str:
    path = f"M{middles[route[0]]} {_top(route[0][2]) + HEIGHT}"
    for upper, lower in pairwise(route):
        x, y, bend = middles[lower], _top(lower[2]), _top(lower[2]) - RISE // 2 - 4
        path += f"C{middles[upper]} {bend + 6} {x} {bend - 6} {x} {y - 8}V{y - 2 if lower == route[-1] else y + HEIGHT}"
    return path
