"""Properties of validation, scheduling and layout over random graphs."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.errors import Refusal
from swarms.teams import layout
from swarms.teams.schedule import State, after_failure, due_steps, halting_step
from tests.support.teams import task, team_of

quick = settings(derandomize=True, max_examples=120, deadline=None)


@st.composite
def graphs(draw, acyclic=True):
    """What each step needs, with the steps in any order."""
    order = draw(st.permutations(range(1, draw(st.integers(1, 8)) + 1)))
    allowed = {number: order[:index] if acyclic else order for index, number in enumerate(order)}
    most = 3 if acyclic else 1
    return {
        n: draw(st.sets(st.sampled_from(allowed[n]), max_size=most)) if allowed[n] else set() for n in sorted(order)
    }


def team_for(graph, **choices):
    return team_of(*(task(f"s{number}", depends_on=sorted(needs)) for number, needs in graph.items()), **choices)


def reach(graph, number):
    found = set(graph[number])
    for _ in graph:
        found = found.union(*(graph[each] for each in found))
    return found


@quick
@given(graphs(acyclic=False))
def test_a_graph_is_refused_exactly_when_it_has_a_cycle(graph):
    if any(number in reach(graph, number) for number in graph):
        with pytest.raises(Refusal, match="cycle"):
            team_for(graph)
    else:
        team = team_for(graph)
        whole = {step.number: set(step.needs) for step in team.steps}
        assert reach(whole, team.last.number) == whole.keys() - {team.last.number}


@quick
@given(graphs(), st.integers(1, 4), st.sampled_from(["halt", "retry", "degrade"]), st.randoms())
def test_every_schedule_keeps_order_and_budgets_and_ends(graph, width, policy, random):
    team = team_for(graph, policy=policy, budgets={"max_parallel": width, "max_iterations": 3})
    states = {step.number: State.PENDING for step in team.steps}
    tries = dict.fromkeys(states, 0)
    over = {State.DONE, State.FAILED} if policy == "degrade" else {State.DONE}
    while not halting_step(team, states) and states[team.last.number] != State.DONE:
        for step in due_steps(team, states):
            assert {states[need] for need in step.needs} <= over
            states[step.number], tries[step.number] = State.RUNNING, tries[step.number] + 1
        running = [number for number, state in states.items() if state == State.RUNNING]
        idle = [s for s in team.steps if states[s.number] == State.PENDING and {states[n] for n in s.needs} <= over]
        assert 0 < len(running) <= width
        assert len(running) == width or not idle
        ending = random.choice(running)
        states[ending] = State.DONE if random.random() < 0.7 else after_failure(team, tries[ending])
    assert max(tries.values()) <= (3 if policy == "retry" else 1)
    assert not due_steps(team, states)
    assert halting_step(team, states) or set(states.values()) <= over


@quick
@given(graphs())
def test_a_drawing_points_down_has_no_overlap_and_loses_no_dependency(graph):
    team = team_for(graph)
    drawn = layout.lay_out(team)
    for (x, y), (other_x, other_y) in combinations(drawn.corners.values(), 2):
        assert y != other_y or abs(x - other_x) > layout.WIDTH
    assert all(
        0 < x < drawn.width - layout.WIDTH and y < drawn.height - layout.HEIGHT for x, y in drawn.corners.values()
    )
    assert all(drawn.corners[start][1] < drawn.corners[end][1] for start, end in drawn.arrows)
    shown = {number: {start for start, end in drawn.arrows if end == number} for number in drawn.corners}
    assert all(reach(shown, number) == reach(graph, number) for number in graph)
