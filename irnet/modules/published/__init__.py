"""The method `published`: that of Zhang (2012)."""
