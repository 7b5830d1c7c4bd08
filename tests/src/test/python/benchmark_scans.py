"""What people use for scans outside Spark, files included. Each gives the best of three runs."""

from __future__ import annotations

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq
from benchmark_tables import Run, best_of_three


def matmul(folder: str, matrix: list[list[float]]) -> Run:
    """Answers with the sum of the projections' norms."""
    rows = np.array(matrix, dtype=np.float32)

    def project() -> float:
        total = 0.0
        for chunk in pq.read_table(folder, columns=["v"])["v"].chunks:
            projected = np.asarray(chunk.flatten()).reshape(len(chunk), -1) @ rows.T
            total += float(np.linalg.norm(projected, axis=1).sum(dtype=np.float64))
        return total

    return best_of_three(project)


def polars(folder: str, query: list[float]) -> Run:
    """Answers with the sum of the inner products' magnitudes."""
    products = pl.col("v").arr.dot(pl.lit(query, pl.Array(pl.Float32, len(query))))
    plan = pl.scan_parquet(f"{folder}/*.parquet").select(products.abs().cast(pl.Float64).sum())
    return best_of_three(lambda: plan.collect(engine="streaming").item())


def read(folder: str) -> Run:
    """Only reads the bytes, on two threads, into buffers that stay in cache."""

    def drain(path: Path) -> int:
        buffer = bytearray(1 << 18)
        with open(path, "rb", buffering=0) as file:
            return sum(iter(lambda: file.readinto(buffer), 0))

    with ThreadPoolExecutor(2) as pool:
        return best_of_three(lambda: sum(pool.map(drain, Path(folder).glob("*.parquet"))))
