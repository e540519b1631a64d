"""Code sets to results. Nothing here reads a file or prints."""
