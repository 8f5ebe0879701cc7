"""Has 32 clients query, cancel and vanish at random, and checks that the server holds no more at the end than early on.

Usage: soak.py SQLSHELL [SECONDS]. It reads /proc, so it needs Linux."""
import faulthandler
import gc
import multiprocessing
import os
import pathlib
import random
import re
import sys
import threading
import time

import serving  # first, as it silences a warning of the next imports
import pandas as pd
from pyspark import errors
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

CLIENTS, PAUSE = 32, 4


def step(spark, chance):
    """Returns whether the client is still there."""
    n, kind = chance.randrange(1, 20_000), chance.choice(["sum", "cache", "python", "upload", "error", "cancel", "vanish"])
    with steps.get_lock():
        steps.value += 1
    if kind == "sum":
        assert spark.range(n).groupBy(F.col("id") % 7).count().agg(F.sum("count")).first()[0] == n
    elif kind == "cache":
        assert spark.range(n).cache().count() == n
    elif kind == "python":
        assert spark.range(n).select(F.max(F.udf(lambda i: i + 1, "long")("id"))).first()[0] == n
    elif kind == "upload":
        assert spark.createDataFrame(pd.DataFrame({"a": range(n, n + 150_000)})).count() == 150_000
    elif kind == "vanish":  # in the middle of a result, and with no word
        client = spark.client
        request = client._execute_plan_request_with_metadata()
        request.plan.CopyFrom(spark.range(10**12)._plan.to_proto(client))
        request.request_options.add().reattach_options.reattachable = True
        responses = client._stub.ExecutePlan(request)
        next(responses)
        responses.cancel()
        return False
    else:
        timer = threading.Timer(chance.uniform(0.05, 0.3), cancel_until, (spark, done := threading.Event()))
        timer.start()
        try:
            spark.sql("SELECT 1 / 0" if kind == "error" else "SELECT max(hash(id)) FROM range(1e15)").collect()
            raise AssertionError("it did not fail")
        except errors.PySparkException as failure:
            assert re.search("DIVIDE_BY_ZERO|OPERATION_CANCELED", str(failure)), failure
        finally:
            done.set()
            timer.join()
    return True


def cancel_until(spark, done):
    while not done.is_set():
        spark.interruptAll()
        done.wait(0.2)


def client(seed, deadline):
    gc.disable()  # PySpark's finalizers take its locks, in whatever thread they run
    chance = random.Random(seed)
    while time.time() < deadline:
        spark = SparkSession.builder.remote(address).create()
        spark.release_session_on_close = True
        for _ in range(chance.randrange(1, 8)):
            faulthandler.dump_traceback_later(90, exit=True)
            time.sleep(chance.uniform(0, 2 * PAUSE))
            if not step(spark, chance):
                spark.release_session_on_close = False
                break
        spark.stop()


def holdings():
    process = pathlib.Path(f"/proc/{server.pid}")
    children = sum(len((task / "children").read_text().split()) for task in (process / "task").iterdir())
    memory = int(re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text())[1]) >> 10
    goroutines = re.findall(r"goroutines=(\d+)", (process / "cwd/log").read_text())
    return {"MiB": memory, "children": children, "files": len(os.listdir(process / "fd")), "goroutines": int(goroutines[-1])}


seconds = int(sys.argv[2]) if len(sys.argv) > 2 else 600
processes = multiprocessing.get_context("fork")  # in one process, sessions that stop can block each other
steps = processes.Value("q")
with serving.flint(sys.argv[1], "--idle", "30s", "--memory-limit", "512MiB") as (address, server):
    clients = [processes.Process(target=client, args=(seed, time.time() + seconds)) for seed in range(CLIENTS)]
    for process in clients:
        process.start()
    samples = []
    for _ in range(20):
        time.sleep(seconds / 20)
        samples.append(holdings())
        print(samples[-1], "after", steps.value, "steps", flush=True)
    for process in clients:
        process.join(120)
assert all(process.exitcode == 0 for process in clients), "a client failed, or hangs"
for name in samples[0]:
    early, late = (max(sample[name] for sample in part) for part in (samples[2:10], samples[12:]))
    assert late <= 1.3 * early + 8, f"{name} grew from {early} to {late}"
