"""Every SQL statement, and the private PostgreSQL cluster."""
