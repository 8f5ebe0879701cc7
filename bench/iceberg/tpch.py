"""Times TPC-H over Iceberg tables, beside the same shell over the same files as plain Parquet, and compares their answers.

    tpch.py SQLSHELL DATA QUERIES      DATA has TABLE.parquet, and QUERIES has N.sql
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyarrow.parquet as pq
from pyiceberg.catalog.sql import SqlCatalog

RUNS = 5


class Shell:
    def __init__(self, views: dict[str, str]):
        self.process = subprocess.Popen([sys.argv[1], "--format=json-strings"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        for name, source in views.items():
            self.ask(f"CREATE TEMPORARY VIEW {name} AS SELECT * FROM {source}")

    def ask(self, sql: str) -> tuple[float, list]:
        began = time.perf_counter()
        print(sql.strip().rstrip(";"), ";", sep="\n", file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        return time.perf_counter() - began, json.loads(line)["rows"]


with tempfile.TemporaryDirectory() as folder:
    catalog = SqlCatalog("bench", uri=f"sqlite:///{folder}/catalog.db", warehouse=f"file://{folder}")
    catalog.create_namespace("h")
    plain, tables = {}, {}
    for file in Path(sys.argv[2]).resolve().glob("*.parquet"):
        table = catalog.create_table(f"h.{file.stem}", pq.read_schema(file))
        table.add_files([str(file)])
        plain[file.stem] = f"parquet.`{file}`"
        tables[file.stem] = f"iceberg.`{table.location()}`"
    shells = Shell(tables), Shell(plain)
    totals = [0.0, 0.0]
    for query in sorted(Path(sys.argv[3]).glob("*.sql")):
        runs = [[shell.ask(query.read_text()) for shell in shells] for _ in range(RUNS)]
        if runs[0][0][1] != runs[0][1][1]:
            raise SystemExit(f"the answers to {query.name} differ")
        for side in 0, 1:
            totals[side] += min(run[side][0] for run in runs)
    print(f"Iceberg {totals[0]:.2f} s, Parquet {totals[1]:.2f} s, ratio {totals[0] / totals[1]:.2f}")
