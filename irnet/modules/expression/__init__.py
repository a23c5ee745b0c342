"""Modules of coexpressed genes, from a table of genes by samples."""
