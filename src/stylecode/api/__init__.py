"""The public functions. Each loads its inputs and calls one analysis."""
