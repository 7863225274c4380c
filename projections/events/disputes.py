"""Events of a dispute."""
