"""Formulas, the table of features, and the kernels that track histories."""
