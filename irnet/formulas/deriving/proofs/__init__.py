"""A derivation written out as a proof that can be checked by hand."""
