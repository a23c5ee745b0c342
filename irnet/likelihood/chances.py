"""The chance that one draw of any rule gives the hosts that a history shows.

Each step visits every target, so a whole history takes time N² or more.
"""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np

from irnet.errors import TooLargeError
from irnet.likelihood.history import Floats, Integers
from irnet.likelihood.replay import (
    ENDS,
    MOST_REDIRECTS,
    NO,
    SIZE,
    YES,
    Replay,
    add_end,
    empty,
    new_replay,
    next_branch,
)
from irnet.model import Arithmetic, TwinGraph
from irnet.model.backends.compiler import RuleKernel, compile_kernel, run_with_fallback
from irnet.model.backends.values import AGAIN, allocate_guard, reset_guard
from irnet.model.compiling import as_net
from irnet.model.hosts import attachment
from irnet.model.moves import DEPENDS_ON_ORDER, rule_error
from irnet.model.rules import Rule
from irnet.model.shapes import Shape
from irnet.support.jit import helper

_HIT, _MISS, _RESTART = range(3)
_ORDER_TOLERANCE = 1e-9  # relative; the order of a sum changes only its rounding
_PYTHON_BRANCHES_PER_NODE = 2000  # roughly the time of a step in Python, in compiled branches


class Chances(NamedTuple):
    """By history and edge: the chance at each r, and the host's degree then. Also the work done."""

    chances: Floats
    degrees: Integers
    branches: int


class _Job(NamedTuple):
    newcomers: Integers
    hosts: Integers
    first: int
    redirects: Floats
    most_branches: int
    chances: Floats
    degrees: Integers
    totals: Floats  # of the branches' weights, by outcome, yes and no
    named: Integers  # by edge: whether the branch has yielded its host


def host_chances(
    rule: Rule, newcomers: Integers, hosts: Integers, edges: range, redirects: Floats,
    most_branches: int = 2**62,
) -> Chances:  # fmt: skip
    """Weigh these `edges` of each history, which is a row of `hosts`.

    If the rule yields its hosts, a newcomer's first edge has the chance of them all, and the
    others have 1.
    """
    job = _new_job(newcomers, hosts, edges, redirects, most_branches)
    branches = run_with_fallback(
        rule, partial(_run_compiled, rule, job), partial(_in_python, rule, job)
    )
    if branches > most_branches:
        raise TooLargeError(
            f"the rule {rule} has too many branches on this graph for a likelihood; "
            "a smaller graph, or a rule of fewer moves, would work"
        )
    return Chances(job.chances, job.degrees, branches)


def _new_job(
    newcomers: Integers, hosts: Integers, edges: range, redirects: Floats, most_branches: int
) -> _Job:
    chances = np.ones((len(hosts), len(edges), len(redirects)))
    return _Job(
        np.ascontiguousarray(newcomers), np.ascontiguousarray(hosts), edges.start, redirects,
        most_branches, chances, np.zeros(chances.shape[:2], np.int64),
        np.zeros((3, MOST_REDIRECTS + 1, MOST_REDIRECTS + 1)), np.zeros(len(newcomers), np.int64),
    )  # fmt: skip


def _run_compiled(rule: Rule, job: _Job) -> int:
    """Fill in the job's results, and return the number of branches."""
    kernel, size, edge_count = _kernel(rule), job.newcomers[-1] + 1, len(job.newcomers)
    branches = kernel(new_replay(size, edge_count), job)
    if rule.sees_order and branches <= job.most_branches:
        mirrored = job._replace(chances=np.ones_like(job.chances), most_branches=2**62)
        kernel(new_replay(size, edge_count, is_reversed=True), mirrored)
        if not np.allclose(job.chances, mirrored.chances, _ORDER_TOLERANCE, 0):
            raise rule_error(rule, DEPENDS_ON_ORDER)
    return branches


@lru_cache(maxsize=16)
def _kernel(rule: Rule) -> RuleKernel:
    def build_loop(draw: Any, jit: Any) -> Any:
        judge = jit((_several_hosts if rule.yields else _one_host)(draw))
        return jit(_loop(judge, rule.yields))

    job = _new_job(np.ones(1, np.int64), np.ones((1, 1), np.int64), range(1), np.ones(1), 1)
    return compile_kernel(rule, "likelihood", build_loop, new_replay(1, 1), job)


def _in_python(rule: Rule, job: _Job) -> int:
    """Do the kernel's job with the model's exact reader, and return the work in its units."""
    sizes = job.newcomers[job.first : job.first + job.chances.shape[1]].tolist()
    redirects, columns = np.unique(job.redirects, return_inverse=True)
    work = _PYTHON_BRANCHES_PER_NODE * sum(sizes) * len(job.hosts) * len(redirects)
    if work > job.most_branches:
        return work
    numbers = [Arithmetic(Fraction(1), Fraction(r).limit_denominator(10**9)) for r in redirects]
    for row, hosts in enumerate(job.hosts):
        edges = np.column_stack([job.newcomers, hosts])
        for step, size in enumerate(sizes):
            edge, own = job.first + step, np.flatnonzero(job.newcomers == size)
            if rule.yields and edge > own[0]:
                continue
            around = Shape.of(edges[: own[0]].tolist(), size).neighbours
            graph, wanted = TwinGraph(around, [1] * size), hosts[own if rule.yields else [edge]]
            found = [attachment(rule, 1, graph, each)(wanted.tolist()) for each in numbers]
            job.chances[row, step] = np.array(found, float)[columns]
            job.degrees[row, step] = len(around[hosts[edge]])
    return work


def _one_host(draw: Any) -> Callable[..., int]:
    def judge(guard: Any, net: Replay, job: _Job, row: int, edge: int) -> int:
        host = draw(guard, as_net(net))
        return _RESTART if host == AGAIN else _HIT if host == job.hosts[row, edge] else _MISS

    return judge


def _several_hosts(draw: Any) -> Callable[..., int]:
    def judge(guard: Any, net: Replay, job: _Job, row: int, edge: int) -> int:
        end, outcome = edge, _HIT
        while end < len(job.newcomers) and job.newcomers[end] == job.newcomers[edge]:
            job.named[end] = 0
            end += 1
        for host in draw(guard, as_net(net)):
            if host == AGAIN:
                return _RESTART
            is_wanted = False
            for own in range(edge, end):
                if host == job.hosts[row, own]:
                    job.named[own], is_wanted = 1, True
            outcome = outcome if is_wanted else _MISS
        for own in range(edge, end):
            outcome = outcome if job.named[own] else _MISS
        return outcome

    return judge


def _loop(judge: Any, yields: bool) -> Callable[[Replay, _Job], int]:
    def weigh(net: Replay, job: _Job) -> int:
        newcomers, branches, guard = job.newcomers, 0, allocate_guard()
        for row in range(len(job.hosts)):
            empty(net, newcomers, job.hosts[row])
            for edge in range(job.first, job.first + job.chances.shape[1]):
                if yields and newcomers[edge] == newcomers[edge - 1]:
                    continue
                while newcomers[net.counts[ENDS] // 2] < newcomers[edge]:
                    linked = net.counts[ENDS] // 2
                    add_end(net, newcomers[linked], job.hosts[row, linked])
                    add_end(net, job.hosts[row, linked], newcomers[linked])
                net.counts[SIZE], power, more = newcomers[edge], 0, True
                while more:
                    reset_guard(guard, newcomers[edge])
                    outcome = judge(guard, net, job, row, edge)
                    job.totals[outcome, net.counts[YES], net.counts[NO]] += net.weight[0]
                    power = max(power, net.counts[YES] + net.counts[NO])
                    more = next_branch(net)
                    branches += 1
                    if branches > job.most_branches:
                        return branches
                _evaluate(job.totals, power, job.redirects, job.chances[row, edge - job.first])
                job.degrees[row, edge - job.first] = net.degrees[job.hosts[row, edge]]
        return branches

    return weigh


@helper
def _evaluate(totals: Floats, power: int, redirects: Floats, chances: Floats) -> None:
    """Give the hits' share of the draws that did not start again, and clear the totals."""
    for column in range(len(redirects)):
        hit, miss, r_power = 0.0, 0.0, 1.0
        for yes in range(power + 1):
            term = r_power
            for no in range(power + 1 - yes):
                hit += term * totals[_HIT, yes, no]
                miss += term * totals[_MISS, yes, no]
                term *= 1 - redirects[column]
            r_power *= redirects[column]
        chances[column] = hit / (hit + miss) if hit else 0.0
    for yes in range(power + 1):
        for no in range(power + 1 - yes):
            totals[_HIT, yes, no] = totals[_MISS, yes, no] = 0.0
