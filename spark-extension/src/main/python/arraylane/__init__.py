"""Fixed-size arrays and SIMD vector functions for PySpark. All the work is done in the JVM."""

from arraylane import functions
from arraylane._duplicates import deduplicate, duplicate_groups, duplicates
from arraylane._index import create_index, drop_index, indexes, refresh_index
from arraylane._join import nearest_join, search
from arraylane._kmeans import assign_clusters, kmeans
from arraylane._session import configure, diagnose, jar_path, register

__all__ = [
    "assign_clusters",
    "configure",
    "create_index",
    "deduplicate",
    "diagnose",
    "drop_index",
    "duplicate_groups",
    "duplicates",
    "functions",
    "indexes",
    "jar_path",
    "kmeans",
    "nearest_join",
    "refresh_index",
    "register",
    "search",
]
