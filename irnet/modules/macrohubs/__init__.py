"""The method `macrohubs`: one module to each macrohub, with its followers."""
