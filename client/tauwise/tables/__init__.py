"""Reading users' files. `table.read_table` is the one way in."""
