import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import arraylane
import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyspark.sql import SparkSession

ROOT = Path(__file__).parents[4]
EXTENSION = "spark.sql.extensions=io.arraylane.ArraylaneExtensions"
LOCAL = ["--conf", "spark.ui.enabled=false", "--conf", "spark.driver.host=127.0.0.1"]


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    builder = (
        SparkSession.builder.master("local[2]")
        .config("spark.driver.host", "127.0.0.1")
        .config("spark.ui.enabled", "false")
        .config("spark.sql.shuffle.partitions", "2")
        .config("spark.sql.warehouse.dir", str(tmp_path_factory.mktemp("warehouse")))
    )
    session = arraylane.configure(builder).getOrCreate()
    yield session
    session.stop()


@pytest.fixture(scope="session")
def circle(tmp_path_factory):
    """100 unit vectors, each nearest to those with the next ids, as pyarrow writes them."""
    path = tmp_path_factory.mktemp("data") / "circle.parquet"
    angles = np.arange(100) ** 1.5 / 400
    values = np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)
    vectors = pa.FixedSizeListArray.from_arrays(values.ravel(), 2)
    pq.write_table(pa.table({"id": np.arange(100), "my.vector": vectors}), path)
    return str(path)


def run(command, cwd, **options):
    """The standard output of a command that must succeed."""
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, done.stdout + done.stderr[-6000:]
    return done.stdout


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def server(command, port, folder):
    """Runs a server until the block ends, and then ends it with the processes that it started."""
    with open(folder / f"server-{port}.log", "w") as log:
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=log)
        try:
            while not _answers(port):
                assert process.poll() is None, Path(log.name).read_text()
                time.sleep(0.3)
            yield process
        finally:
            for each in [*process.children(recursive=True), process]:
                each.kill()
            process.wait()


def _answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
