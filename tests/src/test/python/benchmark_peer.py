"""The parts of the benchmark that need Python: pyarrow as a writer, and BLAS as a peer."""

import os
import sys
import time
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "2"

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

SIZE = 768
QUERIES = 500
FILES = 4


def write(folder, rows):
    """With pyarrow's defaults: dictionary pages that fall to PLAIN in mid-chunk."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng(1)
    for part in range(FILES):
        values = random.standard_normal(rows // FILES * SIZE, dtype=np.float32)
        vectors = pa.FixedSizeListArray.from_arrays(values, SIZE)
        pq.write_table(pa.table({"v": vectors}), folder / f"part-{part}.parquet")
    (folder / "_SUCCESS").touch()


def knn(folder, rows):
    """Times the matrix product alone, in memory. Prints that, then the sum of the best ids."""
    table = pq.read_table(folder, columns=["id", "v"], filters=[("id", "<", rows)]).sort_by("id")
    vectors = table["v"].combine_chunks().flatten().to_numpy().reshape(-1, SIZE)
    scores = vectors[:QUERIES] @ vectors.T
    started = time.perf_counter()
    np.matmul(vectors[:QUERIES], vectors.T, out=scores)
    print(time.perf_counter() - started)
    print(np.argpartition(scores, -10)[:, -10:].sum())


if __name__ == "__main__":
    {"write": write, "knn": knn}[sys.argv[1]](Path(sys.argv[2]), int(sys.argv[3]))
