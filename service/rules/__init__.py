"""State, a command and dice go in; events come out. No I/O."""
