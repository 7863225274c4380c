"""The private PostgreSQL cluster that Rollbook runs when it is given no database URL."""

from service.store.cluster.binaries import find_binaries
from service.store.cluster.cluster import Cluster
from service.store.cluster.errors import ClusterError

__all__ = ["Cluster", "ClusterError", "find_binaries"]
