"""What happened, and what it adds up to. No rules and no I/O live here."""
