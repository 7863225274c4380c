"""The use cases. The API, the web table and the command line are thin doors onto these."""
