"""YAML configs to tables and checked claims. Nothing here knows any particular table."""
