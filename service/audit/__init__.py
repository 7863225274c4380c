"""Hashes, checkpoints, the export format and the verifier. No I/O."""
