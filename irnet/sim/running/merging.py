"""How the chunks of a simulation add up."""

from collections import Counter

import numpy as np

from irnet.model.user_observables import same_names
from irnet.sim.measures import histograms
from irnet.sim.running.job import Job
from irnet.sim.running.moments import Floats, Totals, pooled

_MOMENTS = ("runs", "mean", "comoment", "lowest", "highest")


class Merger:
    """Adds chunks to the totals. Per-run values go into one array that is made once."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._values: Floats | None = None

    def __call__(self, totals: Totals, chunk: Totals) -> Totals:
        if totals and "columns" in chunk:
            same_names(sum(self._job.columns(each).values(), ()) for each in (totals, chunk))
        merged = {**chunk, **pooled(totals, {name: chunk[name] for name in _MOMENTS})}
        for name in (name for name in chunk if name in totals):
            if name.startswith("histogram "):
                merged[name] = histograms.added(totals[name], chunk[name])
            elif name.startswith("groups "):
                both = np.hstack([totals[name], chunk[name]])
                merged[name] = histograms.regrouped(both, self._job.bins)
        if "classes" in chunk:
            merged |= _with_classes(totals, merged.pop("classes"))
        if "values" in chunk:
            merged["values"] = self._with_values(totals, chunk["values"])
        return merged

    def _with_values(self, totals: Totals, values: Floats) -> Floats:
        before = int(totals.get("runs", 0))
        if self._values is None:
            self._values = np.empty((self._job.runs, *values.shape[1:]))
            self._values[:before] = totals.get("values", 0)
        self._values[before : before + len(values)] = values
        return self._values[: before + len(values)]


def _with_classes(totals: Totals, found: Counter[str]) -> Totals:
    """Return the sorted graph6 of the classes seen at any size, and the count of each."""
    graph6 = np.concatenate([totals.get("graph6", np.empty(0, "S1")), np.array(list(found), "S")])
    counts = np.concatenate([totals.get("class counts", []), list(found.values())])
    distinct, groups = np.unique(graph6, return_inverse=True)
    return {"graph6": distinct, "class counts": np.bincount(groups, counts)}
