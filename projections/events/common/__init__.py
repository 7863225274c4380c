"""Events of play that every game shares."""
