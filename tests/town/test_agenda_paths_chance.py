from collections import Counter
from datetime import datetime
from itertools import pairwise

import networkx as nx
from hypothesis import given
from hypothesis import strategies as st

from netcog.core.chance import Key
from netcog.core.clock import Clock, end_of_day, minutes
from netcog.town.agenda import Block, overlay, refine
from netcog.town.map.routes import after_moves, find_route, to_moves
from netcog.town.map.tiles import TownMap

START = datetime(2023, 2, 13, 8)


def block(start, end, activity, detail=""):
    return Block(START + minutes(start), START + minutes(end), activity, "w:b:r", detail=detail)


@given(st.lists(st.tuples(st.integers(0, 59), st.integers(1, 60)), max_size=8))
def test_overlays_leave_a_gapless_agenda_in_which_the_last_one_wins(spans):
    agenda, expected = [block(0, 60, "base")], ["base"] * 60
    for number, (start, length) in enumerate(spans):
        end = min(start + length, 60)
        agenda = overlay(agenda, [block(start, end, str(number))])
        expected[start:end] = [str(number)] * (end - start)
    assert all(a.end == b.start for a, b in pairwise(agenda))
    assert [b.activity for b in agenda for _ in range((b.end - b.start) // minutes(1))] == expected


def test_a_late_breakdown_does_not_undo_a_change_of_plan():
    whole = block(0, 60, "work")
    actions = [block(0, 30, "work", "a"), block(30, 60, "work", "b")]
    refined = refine(overlay([whole], [block(20, 40, "visit")]), whole, actions)
    assert refined == [
        block(0, 20, "work", "a"),
        block(20, 40, "visit"),
        block(40, 60, "work", "b"),
    ]


@given(st.text("..==_#", min_size=40, max_size=40))
def test_routes_are_as_cheap_as_dijkstras(middle):
    ground = f"={middle}="
    town_map = TownMap("w", 7, 6, ground, ("w",), (0,) * 42)
    graph = nx.grid_2d_graph(7, 6).to_directed()
    graph.remove_nodes_from([tile for tile in graph if not town_map.is_walkable(tile)])

    def cost(tile):
        return 2 if ground[tile[1] * 7 + tile[0]] == "." else 1

    route = find_route(town_map, (0, 0), (6, 5))
    if not nx.has_path(graph, (0, 0), (6, 5)):
        assert route is None
        return
    cheapest = nx.dijkstra_path_length(graph, (0, 0), (6, 5), lambda a, b, _: cost(b))
    assert nx.is_path(graph, [(0, 0), *route])
    assert sum(map(cost, route)) == cheapest
    assert after_moves((0, 0), to_moves((0, 0), route)) == (6, 5)


def test_draws_depend_on_every_part_of_the_key():
    parts = [1, "s", "Ann", "plan", 5]
    others = [2, "t", "Bo", "react", 6]
    keys = [Key(*parts), *(Key(*parts[:i], others[i], *parts[i + 1 :]) for i in range(5))]
    assert len({key.unit(label) for key in keys for label in "ab"}) == 12


def test_shuffles_are_uniform_and_ignore_the_order_given():
    keys = [Key(0, "", "Ann", "order", step) for step in range(3000)]
    orders = Counter(key.shuffled("abc", "x") for key in keys)
    assert len(orders) == 6
    assert all(430 < count < 570 for count in orders.values())
    assert all(key.shuffled("abc", "x") == key.shuffled("cab", "x") for key in keys[:20])


def test_the_clock():
    assert Clock(START).time_at(1800) == datetime(2023, 2, 13, 13)
    assert Clock(START).step_at(datetime(2023, 2, 13, 8, 0, 11)) == 2
    assert end_of_day(datetime(2023, 2, 14, 3, 59)) == datetime(2023, 2, 14, 4)
    assert end_of_day(datetime(2023, 2, 14, 4)) == datetime(2023, 2, 15, 4)
