"""A standalone cluster on loopback: a master, a worker and two executor JVMs."""

import json
from pathlib import Path

import arraylane
import pytest
from conftest import EXTENSION, LOCAL, ROOT, free_port, run, server

DEPLOY = "org.apache.spark.deploy"


@pytest.fixture(scope="module")
def submit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    port, worker_port = free_port(), free_port()
    url = f"spark://127.0.0.1:{port}"
    (folder / "cluster.conf").write_text("spark.master.rest.enabled false\n")
    shared = ["--host", "127.0.0.1", "--webui-port", "0", "--properties-file", "cluster.conf"]
    master = ["spark-class", f"{DEPLOY}.master.Master", *shared, "--port", str(port)]
    worker = ["spark-class", f"{DEPLOY}.worker.Worker", *shared, "--port", str(worker_port)]
    worker += ["--cores", "2", "--memory", "2g", "--work-dir", "work", url]
    command = ["spark-submit", "--master", url, "--jars", arraylane.jar_path(), *LOCAL]
    command += ["--executor-cores", "1", "--conf", "spark.sql.shuffle.partitions=4"]
    with server(master, port, folder), server(worker, worker_port, folder):
        yield lambda *arguments: run([*command, *map(str, arguments)], folder)


def neighbours(output):
    rows = [line.strip("|").split("|") for line in output.splitlines() if line.startswith("|")]
    return [(int(row[0]), int(row[1])) for row in rows[1:]]


EXPECTED = [(0, 0), (0, 1), (1, 1), (1, 0), (2, 2), (2, 1)]


def test_the_java_job(submit, circle):
    job = ["--class", "io.arraylane.examples.NearestRows"]
    job.append(next(ROOT.glob("examples/target/arraylane-examples-*[0-9].jar")))
    assert neighbours(submit(*job, circle, "my.vector", 2)) == EXPECTED
    assert "its vector column" in submit(*job, "--help")


def test_the_python_job(submit, circle):
    job = ROOT / "examples/nearest_rows.py"
    assert neighbours(submit(job, circle, "my.vector", 2)) == EXPECTED
    assert "its vector column" in submit(job, "--help")


def test_faults_leave_the_answer_unchanged(submit, tmp_path):
    kryo = "spark.serializer=org.apache.spark.serializer.KryoSerializer"
    script = Path(__file__).with_name("cluster_faults.py")
    strict = "spark.kryo.registrationRequired=true"
    output = submit("--conf", EXTENSION, "--conf", kryo, "--conf", strict, script, tmp_path)
    seen = json.loads(output.splitlines()[-1])
    assert [(each["simd"], each["version"]) for each in seen["before"]] == [
        (True, arraylane.jar_path().removesuffix(".jar").rpartition("-")[2])
    ] * 3
    assert seen["scan_failed"] and seen["scan_with_fault"] == seen["scan"]
    assert seen["executors_killed"] == 3
    assert [len(each) for each in seen["joins"]] == [1200, 12000, 11997]
    assert seen["joins_with_fault"] == seen["joins"]
    exact, approximate = ({tuple(pair) for pair in each if pair[0]} for each in seen["joins"][1:])
    assert 0.8 <= len(exact & approximate) / len(exact) < 1
    first, second = seen["clusters"]
    assert first == second and sum(size for _, _, size in first) == 4000
