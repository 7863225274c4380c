"""Each module here holds the pages and dialogs of one part of the table."""
