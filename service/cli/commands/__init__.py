"""What each command takes and prints. The work is done by the use cases in service.ledger."""
