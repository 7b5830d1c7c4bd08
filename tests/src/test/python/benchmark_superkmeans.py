"""SuperKMeans, on vectors that are already in memory."""

from __future__ import annotations

from time import perf_counter

from benchmark_tables import Run, column, inertia
from superkmeans import SuperKMeans


def flat(folder: str, clusters: int) -> Run:
    """Its ten steps of Lloyd's algorithm, on all the rows. Answers with the inertia."""
    vectors = column(folder, "v")
    started = perf_counter()
    model = SuperKMeans(
        clusters, vectors.shape[1], hierarchical=False, sampling_fraction=1.0, n_threads=2
    )
    centroids = model.train(vectors)
    return Run(perf_counter() - started, inertia(folder, centroids))
