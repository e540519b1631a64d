"""The entries of several inputs to one Study: encounters, spellings, levels and cut-offs."""
