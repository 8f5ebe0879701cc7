"""Times the server: TPC-H beside the shell, and pandas beside Spark. Each time is the best of three runs, taken in turns.

Usage: compare.py SQLSHELL TPCH_FOLDER QUERY_FOLDER

TPCH_FOLDER has a Parquet file for each table, and QUERY_FOLDER a .sql file for each query."""
import os
import pathlib
import subprocess
import sys
import time

import serving  # first, as it silences a warning of the next imports
import pandas as pd
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

shell, tables, queries = sys.argv[1], pathlib.Path(sys.argv[2]).resolve(), pathlib.Path(sys.argv[3])


def race(*runs):
    best = [float("inf")] * len(runs)
    for _ in range(4):  # the first warms up
        for at, run in enumerate(runs):
            start = time.perf_counter()
            run()
            best[at] = min(best[at], time.perf_counter() - start)
    return best


def report(name, own, peer):
    print(f"{name}: {own:.2f} s against {peer:.2f} s, {own / peer:.2f}", flush=True)


def tpch(spark):
    with subprocess.Popen([shell, "--format", "json-strings"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        def in_shell(text):
            print(text + ";", file=process.stdin, flush=True)
            assert '"rows"' in process.stdout.readline()

        for table in tables.glob("*.parquet"):
            view = f"CREATE TEMP VIEW {table.stem} USING parquet OPTIONS (path '{table}')"
            spark.sql(view)
            in_shell(view)
        texts = [file.read_text().strip().rstrip(";") for file in sorted(queries.glob("*.sql"))]
        times = [race(lambda: spark.sql(text).collect(), lambda: in_shell(text)) for text in texts]
    report(f"{len(texts)} queries, beside the shell", *map(sum, zip(*times)))


def rows(spark):
    return spark.range(5_000_000).selectExpr("id", "id / 7 AS x", "concat('name ', id % 1000) AS name")


def with_function(spark):
    @F.pandas_udf("double")
    def scaled(x: pd.Series) -> pd.Series:
        return x * 2 + 1

    return rows(spark).select(F.sum(scaled("x"))).collect()


start = time.perf_counter()
with serving.flint(shell) as (address, _):
    flint = SparkSession.builder.remote(address).create()
    flint.sql("SELECT 1").collect()
    print(f"the first answer, with the client's own start: {time.perf_counter() - start:.2f} s", flush=True)
    tpch(flint)
    with subprocess.Popen([pathlib.Path(__file__).parents[2] / ".ci/spark", "serve"], stdout=subprocess.PIPE, text=True,
                          env=os.environ | {"PYSPARK_PYTHON": sys.executable, "SPARK_MEMORY": "4g"}) as peer:
        try:
            spark = SparkSession.builder.remote(peer.stdout.readline().strip()).create()
            report("toPandas, beside Spark", *race(lambda: rows(flint).toPandas(), lambda: rows(spark).toPandas()))
            report("a pandas function, beside Spark", *race(lambda: with_function(flint), lambda: with_function(spark)))
            spark.stop()
        finally:
            peer.terminate()
    flint.stop()
