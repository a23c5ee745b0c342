"""Rebuild the result of a checkpoint's finished runs, with no sampling and no user code."""

from irnet.sim.loading.load import load_checkpoint

__all__ = ["load_checkpoint"]
