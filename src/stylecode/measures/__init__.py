"""Per-encounter statistics, how they reduce to figures, and their intervals and tests."""
