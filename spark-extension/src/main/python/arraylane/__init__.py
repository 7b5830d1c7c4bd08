"""Fixed-size arrays and SIMD vector functions for PySpark. All the work is done in the JVM."""

from arraylane import functions
from arraylane._duplicates import deduplicate, duplicates
from arraylane._join import nearest_join
from arraylane._kmeans import kmeans
from arraylane._session import configure, diagnose, jar_path, register

__all__ = [
    "configure",
    "deduplicate",
    "diagnose",
    "duplicates",
    "functions",
    "jar_path",
    "kmeans",
    "nearest_join",
    "register",
]
