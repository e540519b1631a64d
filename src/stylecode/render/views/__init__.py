"""One module for each kind of result, named as its own is. `view` gives its blocks."""
