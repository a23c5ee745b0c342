"""The recurrences of a mean or a variance.

A newcomer sets off one of some disjoint events, each with a probability that is linear in a few
counts X, and each event changes each count by a jump J. So E[J | graph] = A X + b, and

    E[X](N+1)        = E[X] + E[J]
    Cov(X, Y)(N+1)   = Cov(X, Y) + Cov(X, J_Y) + Cov(J_X, Y) + E[J_X J_Y] − E[J_X] E[J_Y]

are linear in the means, the covariances and the products of two means. A is triangular.
"""

from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from flint import fmpq

from irnet.errors import InputError, TooLargeError
from irnet.formulas.algebra.printing import subscripted
from irnet.formulas.algebra.rational import ONE, ZERO, N, RationalFunction
from irnet.formulas.algebra.sequences import Combination, Products, Sequence, add_to, constant_one
from irnet.formulas.deriving.growth import Growth
from irnet.formulas.deriving.linear_rates import LinearRates, NotClosedError, linear_rates
from irnet.formulas.deriving.systems import System, Unknown
from irnet.model import TwinGraph
from irnet.model.observables import Observable

OBSERVABLES = ("degree-count:K", "leaves", "nucleus", "degree-of:J", "edges")

LARGEST_DEGREE = {"mean": 50, "variance": 7}
LATEST_NODE = 10**12


@dataclass(frozen=True)
class Moment:
    """The mean or the variance of an observable, as in ``"mean:leaves"``."""

    statistic: str
    observable: Observable

    @classmethod
    def parse(cls, text: object) -> Moment:
        """Read what `names_a_moment` accepts."""
        statistic, _, name = (part.strip() for part in str(text).lower().partition(":"))
        if not name:
            raise InputError(f"{statistic} needs an observable, as in {statistic}:leaves")
        return cls(statistic, Observable.parse(name))

    @property
    def degree(self) -> int | None:
        """The degree whose nodes are counted, or in the nucleus left out."""
        degrees = {"degree-count": self.observable.index, "leaves": 1, "nucleus": 1}
        return degrees.get(self.observable.kind)

    def __str__(self) -> str:
        return f"{self.statistic}:{self.observable}"


@dataclass(eq=False)
class Variable:
    """A count in the network, which is `first` at the start and gains `gain` with each newcomer."""

    name: str
    meaning: str
    first: int
    gain: int = 0


type Linear = dict[Variable | None, RationalFunction]
"""A linear function of the counts. None has the constant term."""


class Event(NamedTuple):
    """What a newcomer may do, its probability in a given graph, and what that changes."""

    description: str
    probability: Linear
    jumps: dict[Variable, int]


class Process(NamedTuple):
    """How some counts change from `size` nodes on. The last is the observable."""

    variables: list[Variable]
    events: list[Event]
    size: int
    rates: LinearRates | None = None


@dataclass(frozen=True)
class MomentSystem(System):
    """The recurrences of a moment, with the process that they come from."""

    process: Process = field(kw_only=True)

    @property
    def legend(self) -> str:
        """What the counts are, by one of each kind."""
        kinds = {variable.name[0]: variable for variable in reversed(self.process.variables)}
        return "; ".join(f"{subscripted(v.name)} is {v.meaning}" for v in kinds.values()) + "."


def moment_system(moment: Moment, growth: Growth) -> MomentSystem:
    """Derive the recurrences of a moment, or say why they do not close."""
    try:
        process = _process(moment, growth)
    except NotClosedError as reason:
        raise InputError(
            f"the recurrences of {moment} do not close under {growth.model}: {reason}; "
            "law gives it exactly at small N, and simulate estimates it at any N"
        ) from None
    return _Averages(process).system(moment.statistic)


def _process(moment: Moment, growth: Growth) -> Process:
    kind, index = moment.observable.kind, moment.observable.index
    if kind == "edges":
        return _edges(moment, growth)
    if kind == "degree-of" and index is not None:
        return _degree_of(index, growth)
    if moment.degree is None:
        raise NotClosedError(f"they do only for {', '.join(OBSERVABLES)}")
    rates = linear_rates(growth)
    most = LARGEST_DEGREE[moment.statistic]
    if moment.degree > most:
        raise TooLargeError(f"a {moment.statistic} is derived up to degree {most}")
    return _degree_counts(moment.degree, kind == "nucleus", rates, growth)


def _degree_counts(largest: int, nucleus: bool, rates: LinearRates, growth: Growth) -> Process:
    start = growth.model.start
    degrees, at_root = start.degrees, len(start.neighbours[0])
    counts = {
        k: Variable(f"N{k}", f"the number of nodes of degree {k}", degrees.count(k), int(k == 1))
        for k in range(1, largest + 1)
    }
    roots = {
        k: Variable(f"I{k}", f"1 if the root has degree {k}, and else 0", int(k == at_root))
        for k in range(at_root, largest + 1 if rates.root else 0)
    }
    if nucleus:
        counts[1] = Variable("C", "the size of the nucleus", start.size - degrees.count(1))

    def promoted(variables: dict[int, Variable], k: int) -> dict[Variable, int]:
        return {variables[j]: jump for j, jump in ((k, -1), (k + 1, 1)) if j in variables}

    events = []
    for k, count in counts.items():
        nodes: Linear = {None: N, count: -ONE} if nucleus else {count: ONE}
        jumps = {count: 1} if nucleus else promoted(counts, k)
        if k in roots:
            nodes[roots[k]] = -ONE
        chance = {each: c * rates.at(k) for each, c in nodes.items()}
        others = ", other than the root" * (k in roots)
        events.append(Event(f"joins a node of degree {k}{others}", chance, jumps))
        if k in roots:
            chance = {roots[k]: rates.at(k) + rates.root}
            events.append(
                Event(f"joins the root, of degree {k}", chance, jumps | promoted(roots, k))
            )
    return Process([*roots.values(), *counts.values()], events, start.size, rates)


def _degree_of(node: int, growth: Growth) -> Process:
    start, rates = growth.model.start, linear_rates(growth)
    if node > LATEST_NODE:
        raise TooLargeError(f"the node in degree-of must be at most {LATEST_NODE:,}")
    first = len(start.neighbours[node]) if node < start.size else 1
    degree = Variable("D", f"the degree of node {node}", first)
    chance: Linear = {degree: rates.slope, None: rates.intercept + (ZERO if node else rates.root)}
    event = Event(f"joins node {node}", chance, {degree: 1})
    return Process([degree], [event], max(start.size, node + 1), rates)


def _edges(moment: Moment, growth: Growth) -> Process:
    model = growth.model
    edges = Variable("L", "the number of edges", len(model.start.edges), model.links)
    if not model.links_vary:
        return Process([edges], [], model.start.size)
    if model.rule.kind != "copy":
        raise NotClosedError("the number of links may depend on the whole graph")
    if moment.statistic != "mean":
        raise NotClosedError("it depends on the squares of the degrees")
    # Each of the target's neighbours is copied alike, and a uniform target has 2L/N of them on
    # average. In the single edge it has one.
    law = growth.host_law(TwinGraph([[1], [0]], [1, 1]))
    copied = sum((p * (len(hosts) - 1) for hosts, p in law.items()), fmpq(0))
    event = Event("copies links of its target", {edges: 2 / N * copied}, {edges: 1})
    return Process([edges], [event], model.start.size)


class _Averages:
    """Makes the sequence of each mean and covariance that is asked for, and of those it needs."""

    def __init__(self, process: Process) -> None:
        self._process, self._one, self._products = process, constant_one(), Products()
        self._meanings: dict[Sequence, tuple[str, str]] = {}
        self.mean, self._covariance = cache(self._mean), cache(self._new_covariance)

    def system(self, statistic: str) -> MomentSystem:
        variable, size = self._process.variables[-1], self._process.size
        target = self.mean(variable) if statistic == "mean" else self.covariance(variable, variable)
        unknowns, covariances = {}, 0
        for sequence, (name, meaning) in reversed(self._meanings.items()):
            if sequence is target:
                name = name[0]
            elif name == "V":
                name = f"V{(covariances := covariances + 1)}"
            unknowns[sequence] = Unknown(name, meaning, size)
        products = self._products.factors
        return MomentSystem(target, unknowns, size, products=products, process=self._process)

    def covariance(self, x: Variable, y: Variable) -> Sequence:
        return self._covariance(*sorted((x, y), key=self._process.variables.index))

    def _expected(self, *variables: Variable) -> Linear:
        """Return the mean of the product of their jumps, in a given graph."""
        total: Linear = {}
        for _, probability, jumps in self._process.events:
            product = ONE
            for variable in variables:
                product *= jumps.get(variable, 0)
            add_to(total, probability, product)
        return total

    def _averaged(self, linear: Linear) -> Combination:
        return {self.mean(x) if x else self._one: c for x, c in linear.items()}

    def _mean(self, x: Variable) -> Sequence:
        drift = self._expected(x)
        gain: Linear = {None: ONE * x.gain}
        add_to(drift, gain)
        ratio = 1 + drift.pop(x, ZERO)
        sequence = Sequence(ratio, self._averaged(drift), self._process.size, fmpq(x.first))
        letter = "P" if x.name[0] == "I" else "M"
        self._meanings[sequence] = letter + x.name[1:], f"mean of {subscripted(x.name)}"
        return sequence

    def _new_covariance(self, x: Variable, y: Variable) -> Sequence:
        ratio, sources = ONE, self._averaged(self._expected(x, y))
        for moving, other in ((x, y), (y, x)):
            for variable, coefficient in self._expected(moving).items():
                if variable is moving:
                    ratio += coefficient
                elif variable:
                    add_to(sources, {self.covariance(variable, other): coefficient})
        drifts = (self._averaged(self._expected(each)) for each in (x, y))
        add_to(sources, self._products.expanded(*drifts), -ONE)
        sequence = Sequence(ratio, sources, self._process.size, fmpq(0))
        meaning = f"variance of {x.name}" if x is y else f"covariance of {x.name} and {y.name}"
        self._meanings[sequence] = "V", subscripted(meaning)
        return sequence
