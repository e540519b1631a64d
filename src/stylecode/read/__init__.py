"""Files to code sets, in three steps: file to table, table to columns, cell to codes."""
