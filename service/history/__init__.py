"""Undo, amend and replay. The past is read through a protocol, so there is no I/O here."""
