"""The benchmark's Python process. Each line in is a JSON call, and each line out is its result.

A call is ``["module.function", argument, ...]``, of one of the ``benchmark_*`` modules here.
"""

import importlib
import json
import os
import sys
import traceback


def serve() -> None:
    # Read as numpy and Faiss are first imported.
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "2"
    os.environ["POLARS_MAX_THREADS"] = "2"
    # What a library prints must not be taken for a result.
    results = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        module, function = name.split(".")
        try:
            result = getattr(importlib.import_module(f"benchmark_{module}"), function)(*arguments)
            reply = {"result": result._asdict() if hasattr(result, "_asdict") else result}
        except Exception:
            reply = {"error": traceback.format_exc()}
        print(json.dumps(reply), file=results, flush=True)


if __name__ == "__main__":
    serve()
