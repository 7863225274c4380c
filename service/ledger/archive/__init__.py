"""What exporting, importing and verifying share: reading a whole log, and judging it."""
