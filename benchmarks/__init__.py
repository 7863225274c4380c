"""The figures in docs/performance.md. Run them with `make bench`."""
