"""Fixed-size arrays and SIMD vector functions for PySpark. All the work is done in the JVM."""

from arraylane import functions
from arraylane._duplicates import deduplicate, duplicate_groups, duplicates
from arraylane._join import nearest_join, search
from arraylane._kmeans import assign_clusters, kmeans
from arraylane._session import configure, diagnose, jar_path, register

__all__ = [
    "assign_clusters",
    "configure",
    "deduplicate",
    "diagnose",
    "duplicate_groups",
    "duplicates",
    "functions",
    "jar_path",
    "kmeans",
    "nearest_join",
    "register",
    "search",
]
