"""Notation, seeded faces, and faces typed in from the table."""
