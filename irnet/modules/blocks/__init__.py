"""The method `blocks`: the groups of a degree-corrected block model."""
