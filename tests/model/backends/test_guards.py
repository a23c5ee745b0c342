"""A fault that shows only on a large network gives one line, in every engine."""

import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import networkx as nx
import pytest

from irnet import InputError, Model, derive, fit, grow, law, simulate, tail
from irnet.model import TwinGraph
from irnet.model.backends import watchdog
from irnet.model.shapes import Shape
from irnet.support.parallel import map_in_order, map_on_processes
from tests.model.conftest import RULE_DIRECTORY

pytestmark = pytest.mark.filterwarnings("ignore::irnet.errors.Notice")


def spin(count):
    total = 0
    for step in range(count):
        total = (total + step) % 7
    return total


def fail_by_start(net):
    """The largest degree of the start, which no trial reaches, selects the fault."""
    target = net.node()
    fault = net.degree(net.node_by_degree()) - 59
    if fault == 1:
        net.again()
    if fault == 2:
        return net.neighbour(target + 10**9)
    if fault == 3:
        return 0
    if fault == 4:
        return net.neighbour(net.again())
    if fault == 5:
        net.coin(1, 1 // (fault - 5))
    while fault == 6:
        spin(10**4)
    return target


FAULTS = {
    1: "must return net.again",
    2: "uses node numbers",
    3: "uses node numbers",
    4: "given no node",
    5: "ZeroDivisionError",
    6: "never ends",
}


def fit_in_known_order(model):
    size = model.start.size
    return fit([*((node, 0) for node in range(1, size)), (size, 0)], model=model, order="rows")


ENGINES = {
    "simulate": lambda model: simulate(model.start.size + 1, runs=100, model=model, rng=1),
    "tail": lambda model: tail(90, max_degree=68, model=model, rng=1),
    "fit": fit_in_known_order,
    "law": lambda model: law(model.start.size + 1, "nucleus", model=model),
}


@pytest.mark.parametrize("engine", ENGINES)
def test_late_fault_raises_input_error(engine, monkeypatch):
    monkeypatch.setattr(watchdog, "DRAW_TIMEOUT", 0.3)
    for fault, cause in FAULTS.items():
        model = Model(rule=fail_by_start)
        vars(model).update(start=Shape.of(nx.star_graph(59 + fault).edges))
        vars(model).update(start_names=tuple(range(model.start.size)))
        with pytest.raises(InputError, match=f"rule fail_by_start: .*{cause}"):
            ENGINES[engine](model)


@pytest.mark.parametrize(
    ("name", "job", "cause"),
    [
        ("call_again_without_return", "simulate", "must return net.again"),
        ("use_neighbour_order_late", "simulate", "order of net.neighbours"),
        ("run_infinite_loop_late", "simulate", "never ends"),
        ("add_to_node_late", "fit", "uses node numbers"),
        ("divide_by_zero_late", "fit", "ZeroDivisionError"),
    ],
)
def test_command_exits_with_2_on_late_fault(command, tmp_path, monkeypatch, name, job, cause):
    monkeypatch.setattr(watchdog, "DRAW_TIMEOUT", 0.3)
    monkeypatch.syspath_prepend(RULE_DIRECTORY)
    path = tmp_path / "tree.txt"
    path.write_text("".join(f"{u} {v}\n" for u, v in grow(100, output="edges", rng=1)))
    arguments = {"simulate": [1000], "fit": [path, "--order", "rows"]}[job]
    outcome = command(job, *arguments, "--rule", f"{RULE_DIRECTORY / 'rule_cases.py'}:{name}")
    errors = [line for line in outcome.err.splitlines() if "notice:" not in line]
    assert (outcome.status, outcome.out, len(errors)) == (2, "", 1)
    assert cause in errors[0]


def join_first_neighbour_late(net):
    target = net.node()
    if net.size > 60:
        for node in net.neighbours(target):
            if net.coin(1, 2):
                return node
    return net.node()


def join_middle_neighbour_late(net):
    """Reversing the list does not change its host."""
    target = net.node()
    return net.neighbours(target)[1] if net.size > 60 and net.degree(target) == 3 else target


BINARY_TREE = [(node, (node - 1) // 2) for node in range(1, 70)]


@pytest.mark.parametrize(
    ("rule", "run"),
    [
        (join_first_neighbour_late, lambda model: grow(20_000, model=model, rng=1)),
        (join_middle_neighbour_late, lambda model: grow(200, model=model, rng=1)),
        (join_first_neighbour_late, lambda model: tail(70, max_degree=9, model=model, rng=1)),
        (join_first_neighbour_late, lambda model: fit(BINARY_TREE, model=model, order="rows")),
        (join_first_neighbour_late, lambda model: derive("path", model=model)),
    ],
    ids=["grow", "grow, symmetric", "tail", "fit", "derive"],
)
def test_late_order_dependence_raises_input_error(rule, run):
    model = Model(rule=rule)
    with pytest.raises(InputError, match=r"order of net\.neighbours"):
        run(model)


def test_derive_rejects_comparison_by_identity(rule_cases):
    with pytest.raises(InputError, match="compares nodes"):
        derive("mean:leaves", model=Model(rule=rule_cases.compare_by_identity))


def swallow_errors_late(net):
    while net.size > 60:
        try:
            net.node()
        except Exception:
            continue
    return net.node()


def replay_with_short_timeout(model):
    watchdog.DRAW_TIMEOUT, original = 0.3, watchdog.DRAW_TIMEOUT
    try:
        return model.host_law(TwinGraph([[1], [0]], [1, 70]))
    finally:
        watchdog.DRAW_TIMEOUT = original


def loop_late(net):
    while net.size > 60:
        Fraction(1, 3)
    return net.node()


def test_endless_loop_raises_on_thread(monkeypatch):
    monkeypatch.setattr(watchdog, "DRAW_TIMEOUT", 0.3)
    with pytest.raises(InputError, match="never ends"):
        simulate(100, runs=10, model=Model(rule=swallow_errors_late), workers=2)


def test_endless_loop_raises_on_worker_process():
    with pytest.raises(InputError, match=r"never ends \(line \d+ of test_guards.py"):
        list(map_on_processes(replay_with_short_timeout, [Model(rule=loop_late)], 1))


def test_abandoned_task_stops_before_timeout(monkeypatch):
    monkeypatch.setattr(watchdog, "DRAW_TIMEOUT", 600)
    model = Model(rule=loop_late)
    with ThreadPoolExecutor(2) as executor:  # Its exit waits for the endless second task.
        laws = map_in_order(
            lambda count: (time.sleep(0.1), model.host_law(TwinGraph([[1], [0]], [1, count]))),
            [1, 70],
            executor,
            ahead=2,
        )
        assert next(laws)
        laws.close()


ENDLESS_SIMULATION = """
import os
from irnet import Model, simulate
from irnet.model.backends import watchdog
watchdog.DRAW_TIMEOUT = 600
def loop_late(net):
    if net.size > 60:
        os.write(1, b"started\\n")
    while net.size > 60:
        pass
    return net.node()
simulate(100, model=Model(rule=loop_late), workers=2)
"""


def test_interrupt_ends_process_during_endless_loop():
    arguments = [sys.executable, "-c", ENDLESS_SIMULATION]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            assert process.stdout.readline() == b"started\n"
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=60) == -signal.SIGINT
        finally:
            process.kill()
