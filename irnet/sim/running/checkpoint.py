"""The file from which a run resumes: a NumPy archive of running totals, with a JSON header."""

import json
import shlex
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from irnet.errors import InputError
from irnet.model import Model
from irnet.model.shapes import Shape
from irnet.sim.measures.classes import class_code
from irnet.sim.measures.quantities import DEGREES
from irnet.sim.running.moments import Totals
from irnet.support.atomic import whole_file
from irnet.version import __version__, source_digest

FORMAT = 2

# What zipfile and NumPy raise for corrupt bytes, and what a missing or ill-typed entry raises.
_DAMAGE_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


class Tally(NamedTuple):
    """The totals of a stage's first `chunks` chunks."""

    chunks: int
    totals: Totals

    @property
    def runs(self) -> int:
        """The finished runs. Where the totals count none, each chunk is one."""
        return int(self.totals.get("runs", self.chunks))


@dataclass
class Checkpoint:
    """The settings and the seed of a job, and how far each of its stages has come.

    `source` is the digest of the irnet that drew the runs. Another may draw others from the seed.
    `description` holds what a result reports but the settings omit, such as the observables'
    names. Resuming never compares it, and files from before irnet 0.3.0 lack most of it.
    """

    settings: Mapping[str, Any]
    seed: int
    stages: dict[str, Tally] = field(default_factory=dict)
    source: str | None = field(default_factory=source_digest)
    description: Mapping[str, Any] = field(default_factory=dict)

    def save(self, path: Path) -> None:
        """Replace the file, whole or not at all."""
        header = {
            "irnet checkpoint": FORMAT,
            "version": __version__,
            "source": self.source,
            "settings": {**self.settings, "seed": self.seed},
            "description": self.description,
            "chunks": {stage: tally.chunks for stage, tally in self.stages.items()},
        }
        arrays = {
            f"{stage}/{name}": total
            for stage, tally in self.stages.items()
            for name, total in tally.totals.items()
        }
        with whole_file(path) as draft, draft.open("wb") as stream:
            np.savez(stream, header=json.dumps(header), **arrays)

    @classmethod
    def load(cls, path: Path, settings: Mapping[str, Any], seed: int | None) -> Checkpoint:
        """Read a file, which must agree with these settings, and with the seed if one is given."""
        saved = read_checkpoint(path)
        if saved.description.get("unverifiable functions"):
            raise create_resume_error(
                path, "cannot be verified: format 1 has no checksums of your function's results"
            )
        given = {**settings, "seed": saved.seed if seed is None else seed}
        wanted = json.loads(json.dumps(given))  # as a file gives them back
        # Format 1 may number the nodes of the same starting graph differently.
        theirs, ours = saved.settings, wanted
        if saved.source is None:
            with translate_damage_errors(path):
                theirs, ours = _unnumbered(theirs), _unnumbered(ours)
        for name, value in saved.settings.items():
            if theirs[name] != ours.get(name):
                difference = f"{name}: {value!s:.100}, not {wanted.get(name)!s:.100}"
                raise create_resume_error(path, f"is from other settings ({difference})")
        return cls(settings, saved.seed, saved.stages, saved.source)


def stored_settings(path: str | PathLike[str] | None) -> Mapping[str, Any]:
    """Return the settings in a checkpoint, or none if it has not been written yet."""
    if path is None or not is_written(Path(path)):
        return {}
    return read_checkpoint(Path(path)).settings


def is_written(path: Path) -> bool:
    """Whether there is anything to resume from. An empty file only reserves the name."""
    return path.is_file() and path.stat().st_size > 0


def create_resume_error(path: Path | None, reason: str) -> InputError:
    """Return the error for a checkpoint that is intact, but cannot be resumed for this `reason`."""
    return InputError(
        f"the checkpoint {path} {reason}; name another file. To read its finished runs, use "
        f"irnet show {shlex.quote(str(path))} or irnet.load_checkpoint"
    )


@contextmanager
def translate_damage_errors(path: Path) -> Iterator[None]:
    """Re-raise an exception from interpreting the contents of `path` as an `InputError`."""
    try:
        yield
    except InputError:
        raise
    except _DAMAGE_ERRORS as error:
        cause = " ".join(f"{type(error).__name__}: {error!s:.100}".split())
        raise InputError(f"{path} is not an irnet checkpoint, or is damaged ({cause})") from error


def read_checkpoint(path: Path) -> Checkpoint:
    """Return the contents of a file of any format. The seed is also among its settings."""
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"cannot read the checkpoint {path}: {error.strerror}") from None
    with (
        stream,
        translate_damage_errors(path),
        np.lib.npyio.NpzFile(stream, allow_pickle=False) as archive,
    ):
        if "header" in archive:  # Any other archive fails next, without being read whole.
            _verify_archive(cast(zipfile.ZipFile, archive.zip))
        header = json.loads(str(archive["header"]))
        if (version := header["irnet checkpoint"]) not in (1, FORMAT):
            raise InputError(
                f"the checkpoint {path} has format {version}; this irnet reads 1 to {FORMAT}"
            )
        settings, description = dict(header["settings"]), dict(header.get("description", {}))
        totals: dict[str, dict[str, Any]] = {stage: {} for stage in header["chunks"]}
        for key in archive:
            if key != "header":
                stage, _, name = key.partition("/")
                totals[stage][name] = archive[key]
        if version == 1:
            description = _upgrade_format_1(settings, totals)
        stages = {stage: Tally(int(header["chunks"][stage]), totals[stage]) for stage in totals}
        if any(tally.chunks and not tally.totals for tally in stages.values()):
            raise KeyError("a stage has finished chunks, but no totals")
        return Checkpoint(
            settings, int(settings["seed"]), stages, header.get("source"), description
        )


def _verify_archive(archive: zipfile.ZipFile) -> None:
    """Check every entry's CRC, since NumPy trusts an array's shape before reaching its end."""
    if (name := archive.testzip()) is not None:
        raise zipfile.BadZipFile(f"the entry {name!r} is corrupt")
    # The directory has no CRC, and a corrupt length there turns the later entries into a comment.
    if any(entry.comment for entry in archive.infolist()):
        raise zipfile.BadZipFile("the directory of entries is corrupt")


def _unnumbered(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Replace each starting graph by its isomorphism class."""
    found = dict(settings)
    if "models" in found:
        found["models"] = list(map(_unnumbered, found["models"]))
    if "start" in found:
        found["start"] = Shape.of(found["start"]).key(rooted=found["directed"])
    return found


def _upgrade_format_1(
    settings: dict[str, Any], stages: Mapping[str, dict[str, Any]]
) -> dict[str, Any]:
    """Restate the settings and each stage's totals as they are stored now; return a description."""
    description = {}
    if settings["job"] == "simulate":
        description = {
            "unverifiable functions": len(settings.pop("functions")),
            # Format 1 stored the sampler that was selected, and format 2 the one requested.
            "samplers": [settings.pop("sampler")],
        }
        settings["binned"] = [None if name == DEGREES else name for name in settings["histograms"]]
        settings["redirect"] = float(Fraction(settings["redirect"]))
    for totals in stages.values():
        if "graph6" in totals:
            rule = {name: settings[name] for name in ("directed", "links", "rule", "start")}
            model = Model(**rule)
            codes = [class_code(code.decode(), model) for code in totals["graph6"]]
            totals["graph6"] = np.array(codes, "S")
        if "sums" in totals:
            sums, products = totals.pop("sums"), totals.pop("products")
            totals["mean"] = sums / totals["runs"]
            totals["comoment"] = products - np.outer(sums, totals["mean"])
        if "mean" in totals:
            unknown = np.full_like(totals["mean"], np.inf)
            totals["lowest"], totals["highest"] = -unknown, unknown
    return description
