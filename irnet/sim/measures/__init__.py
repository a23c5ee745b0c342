"""What is measured on sampled networks: observables, histograms, classes and families."""

from irnet.sim.measures.values import distance_counts, measure

__all__ = ["distance_counts", "measure"]
