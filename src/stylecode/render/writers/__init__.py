"""A document in each format. In all of them, users' text stays text."""
