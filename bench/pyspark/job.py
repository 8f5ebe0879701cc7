"""A PySpark job that checks its own results, which were worked out by reasoning. Usage: job.py SQLSHELL"""
import datetime
import decimal
import faulthandler
import gc
import os
import sys
import tempfile
import threading
import time
import unittest
import zipfile
from typing import Iterator

import serving  # first, as it silences a warning of the next imports
import pandas as pd
import pyarrow as pa
from pyspark import SparkFiles, errors
from pyspark.sql import Observation, Row, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, StringType, StructType


class Job(unittest.TestCase):
    def setUp(self):
        self.spark = SparkSession.builder.remote(address).create()
        self.addCleanup(self.spark.stop)
        self.sales = self.spark.createDataFrame(
            [("north", "tent", 3, 120.0), ("north", "stove", 1, None), ("south", "tent", 2, 110.0), ("south", "tent", 4, 100.0)],
            "shop string, product string, n int, price double")

    def rows(self, df, *wanted):
        self.assertCountEqual([tuple(row) for row in df.collect()], wanted)

    def test_columns_of_frames(self):
        doubled = self.sales.select("shop", (self.sales.n * 2).alias("twice"))
        large = doubled.filter(doubled.twice > 2)
        self.rows(large.filter(large.twice < 8).orderBy(doubled.twice), ("north", 6), ("south", 4))
        a, b = self.sales.alias("a"), self.sales.filter("n > 2").alias("b")
        self.rows(a.join(b, a.n == b.n + 1).select(a.shop, b.shop), ("south", "north"))
        nested = self.sales.limit(1).select(F.struct("shop", "n").withField("m", F.lit(1)).dropFields("shop").alias("s"))
        self.rows(nested, (Row(n=3, m=1),))

    def test_reshaping(self):
        self.rows(self.sales.groupBy("shop").pivot("product").sum("n"), ("north", 1, 3), ("south", None, 6))
        self.rows(self.sales.crosstab("shop", "product"), ("north", 1, 1), ("south", 0, 2))
        self.rows(self.sales.na.fill(0).na.replace("tent", "tarp").where("shop = 'north'"), ("north", "tarp", 3, 120.0), ("north", "stove", 1, 0.0))
        running = F.sum("n").over(Window.partitionBy("shop").orderBy("n").rowsBetween(-1, 0))
        self.rows(self.sales.select(running), (1,), (4,), (2,), (6,))
        parts = self.spark.range(1000).randomSplit([1.0, 3.0], seed=7)
        self.assertEqual(sorted(row.id for part in parts for row in part.collect()), list(range(1000)))

    def test_the_size_of_batches(self):
        @F.pandas_udf("long")
        def batch_size(n: pd.Series) -> pd.Series:
            return n * 0 + len(n)

        numbers = self.spark.range(25_000, numPartitions=1)
        for setting, wanted in ((None, 10_000), (70, 70), (0, 16_384)):
            if setting is not None:
                self.spark.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", setting)
            self.rows(numbers.select(F.max(batch_size("id"))), (wanted,))
            sizes = numbers.mapInPandas(lambda frames: (pd.DataFrame({"n": [len(frame)]}) for frame in frames), "n long")
            self.rows(sizes.select(F.max("n")), (wanted,))

    def test_stages_with_batches_of_other_sizes(self):
        def answers(negated):
            df = self.spark.range(60_000).select("id", negated("id").alias("n"), F.col("id").cast("string").alias("s"))
            ranked = df.select("s", F.rank().over(Window.partitionBy(F.col("n") % 3).orderBy("n")).alias("r"))
            frames = (df.orderBy("n").limit(20_000), ranked, df.groupBy(F.col("n") % 9999).agg(F.max("s")), df.repartition(3).cache(),
                      *(df.alias("a").join(df.alias("b").hint(how), F.col("a.id") == -F.col("b.n")) for how in ("merge", "broadcast")))
            return [frame.select(F.count("*"), F.sum(F.hash("*"))).first() for frame in frames]

        self.assertEqual(answers(F.pandas_udf(lambda n: -n, "long")), answers(F.negative))

    def test_values_go_there_and_back(self):
        row = (datetime.date(2024, 2, 29), datetime.datetime(2024, 2, 29, 1, 2, 3, 4), decimal.Decimal("1.50"), b"\0", [1, None], {"k": [2]},
               datetime.timedelta(days=-1, microseconds=1))
        df = self.spark.createDataFrame([row], "d date, t timestamp, m decimal(5,2), b binary, a array<int>, p map<string,array<int>>, i interval day to second")
        self.rows(df, row)
        self.rows(df.select(*(F.udf(lambda value: value, field.dataType)(field.name) for field in df.schema)), row)
        large = pd.DataFrame({"n": range(300_000), "s": "text"})  # this is uploaded in chunks
        self.assertEqual(self.spark.createDataFrame(large).orderBy("n").toPandas().to_dict("list"), large.to_dict("list"))

    def test_files_and_tables(self):
        with tempfile.TemporaryDirectory() as folder:
            seen = Observation()
            self.sales.observe(seen, F.sum("n").alias("n")).write.partitionBy("shop").parquet(f"{folder}/sales")
            self.assertEqual(seen.get, {"n": 10})
            self.rows(self.spark.read.parquet(f"{folder}/sales").where("shop = 'south'").select("n"), (2,), (4,))
            again = Observation()
            self.spark.read.parquet(f"{folder}/sales").observe(again, F.sum("n").alias("n")).write.parquet(f"{folder}/sales", "append", "shop")
            self.assertEqual(again.get, {"n": 10})
            named = self.spark.read.parquet(f"{folder}/sales").withColumn("one", F.lit(1)).withColumn("file", F.input_file_name())
            self.assertEqual(named.columns, ["product", "n", "price", "shop", "one", "file"])
            self.assertTrue(all(f"/shop={row.shop}/" in row.file for row in named.collect()))
            self.sales.select("product").distinct().write.text(f"{folder}/words")
            self.rows(self.spark.read.text(f"{folder}/words"), ("tent",), ("stove",))
        self.spark.createDataFrame([("tent", 1), ("rope", 5)], "product string, n int").writeTo("stock").using("delta").createOrReplace()
        sold = self.sales.groupBy("product").agg(F.sum("n").cast("int").alias("n")).alias("sold")
        merge = sold.mergeInto("stock", F.expr("stock.product = sold.product"))
        merge.whenMatched().update({"n": F.expr("stock.n + sold.n")}).whenNotMatched().insertAll().merge()
        self.rows(self.spark.table("stock"), ("tent", 10), ("rope", 5), ("stove", 1))
        self.spark.createDataFrame([("rope", 0)], "product string, n int").writeTo("stock").overwrite(F.col("product") == "rope")
        self.rows(self.spark.table("stock"), ("tent", 10), ("rope", 0), ("stove", 1))

    def test_python_functions(self):
        @F.pandas_udf("long")
        def plus_one(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
            for batch in batches:
                yield batch + 1

        @F.pandas_udf("double")
        def spread(values: pd.Series) -> float:
            return values.max() - values.min()

        numbers = self.spark.range(100_000)
        self.rows(numbers.select(F.sum(plus_one("id"))), (100_000 * 100_001 // 2,))
        self.rows(self.sales.groupBy("shop").agg(spread("n")), ("north", 2.0), ("south", 2.0))
        self.rows(self.sales.select(spread("n").over(Window.partitionBy("product"))), (2.0,), (2.0,), (2.0,), (0.0,))
        self.rows(numbers.mapInPandas(lambda frames: (f[f.id % 50_000 == 0] for f in frames), "id long"), (0,), (50_000,))
        sizes = self.sales.groupBy("shop").applyInPandas(lambda key, f: pd.DataFrame({"shop": key, "rows": len(f)}), "shop string, rows int")
        self.rows(sizes, ("north", 2), ("south", 2))

    def test_schemas(self):
        marked = self.sales.withMetadata("n", {"unit": "piece"}).select("n", F.col("shop").alias("s", metadata={"key": True}))
        later = marked.where("n > 1").withColumnRenamed("s", "t").withColumn("copy", F.col("n"))
        self.assertEqual([field.metadata for field in later.schema], [{"unit": "piece"}, {"key": True}, {}])
        schema = StructType().add("a b", ArrayType(StringType("UTF8_LCASE"))).add("c", "integer")
        self.rows(self.spark.createDataFrame([(["x"], 1)], schema).where("`a b`[0] = 'X'").select("c"), (1,))
        self.assertEqual(self.sales.select(F.struct("n").alias("a b"), "shop").schema.toDDL()[:13], "`a b` STRUCT<")
        self.assertEqual(self.sales.select("shop", "n").schema.toDDL(), "shop STRING,n INT")
        self.assertEqual(self.sales.select(F.uuid(F.lit(1))).columns, ["uuid()"])
        both = self.sales.crossJoin(self.spark.range(1).toDF("n"))
        self.assertEqual(both.drop("n").columns, ["shop", "product", "price"])
        with self.assertRaisesRegex(errors.AnalysisException, "AMBIGUOUS_REFERENCE"):
            both.drop(F.col("n")).collect()

    def test_samples_and_partitions(self):
        counts = self.spark.range(10_000).sample(True, 2.0, seed=1).groupBy("id").count()
        drawn, distinct = counts.agg(F.sum("count"), F.count("*")).first()
        self.assertAlmostEqual(drawn, 20_000, delta=700)  # five standard deviations
        self.assertAlmostEqual(distinct, 8_647, delta=170)  # a row is missed with the chance exp(-2)
        ranges = self.spark.range(100).repartitionByRange(2, F.desc("id")).select("id", F.spark_partition_id())
        self.assertLessEqual({(99, 0), (0, 1)}, {tuple(row) for row in ranges.collect()})

    def test_an_equal_frame_is_cached_too(self):
        clock = F.udf(lambda n: time.time_ns(), "long")  # it shows whether rows were computed again

        def timed(least):
            local = self.spark.createDataFrame([(1,), (2,)], "n int")
            return local.where(local.n >= least).select(local.n, clock("n").alias("time"))

        first, equal = timed(1).cache(), timed(1)
        kept = first.collect()
        self.assertEqual(equal.collect(), kept)
        self.assertEqual(first.collect(), kept)
        self.assertNotEqual(timed(0).collect(), kept)
        self.rows(first.join(equal, first.n < equal.n).select(first.n, equal.n), (1, 2))
        equal.unpersist()
        self.assertNotEqual(first.collect(), kept)

        def random():
            inner = self.spark.sql("SELECT uuid() AS u").cache()
            inner.collect()
            return inner.select("u").cache().collect()

        self.assertNotEqual(random(), random())

    def test_operators_have_metrics(self):
        large = self.spark.range(10).where("id % 3 = 0")
        large.collect()
        root, operators = large.executionInfo.metrics.extract_graph()
        self.assertEqual([m.value for m in operators[root].metrics if m.name == "numOutputRows"], [4])
        self.assertIn("Range(numOutputRows: 10 ", large.executionInfo.metrics.toText())

    def test_table_functions(self):
        @F.udtf(returnType="shop string, digits int")
        class Digits:
            shop, digits = None, 0

            def eval(self, row, base):
                self.shop, self.digits = row.shop, self.digits * base + row.n

            def terminate(self):
                yield self.shop, self.digits

        @F.udtf
        class Largest:
            @staticmethod
            def analyze(name, table):
                return F.AnalyzeResult(StructType().add(name.value, table.dataType["n"].dataType), partitionBy=[F.PartitioningColumn("shop")],
                                       orderBy=[F.OrderingColumn("n", ascending=False)], select=[F.SelectedColumn("n * 2", "twice")])

            def eval(self, name, row):
                yield tuple(row)
                raise F.SkipRestOfInputTableException()

        @F.arrow_udtf(returnType="rows long")
        class Sizes:
            def eval(self, batch):
                yield pa.table({"rows": [batch.num_rows]})

        self.rows(Digits(self.sales.asTable().partitionBy("shop").orderBy("n"), F.lit(10)), ("north", 13), ("south", 24))
        self.spark.udtf.register("digits", Digits)
        self.sales.createTempView("sales")
        self.rows(self.spark.sql("SELECT * FROM digits(base => 10, row => TABLE(sales) WITH SINGLE PARTITION ORDER BY n DESC)"), ("north", 4321))
        with self.assertRaises(errors.ParseException):
            self.spark.sql("SELECT * FROM digits(TABLE(sales) PARTITION BY shop ORDER BY n, 10)")
        self.rows(Largest(F.lit("most"), self.sales.asTable()).select("most"), (6,), (8,))
        with self.assertRaisesRegex(errors.AnalysisException, "KEY_NOT_EXISTS"):
            Largest(F.lit("most"), self.spark.range(1).asTable()).collect()
        self.rows(Sizes(self.sales.asTable().partitionBy("product")), (3,), (1,))

    def test_modules_belong_to_their_session(self):
        def answer(_):
            import added
            import packed

            with open(SparkFiles.get("large.txt")) as file:
                return added.VALUE + packed.VALUE + len(file.read())

        other = SparkSession.builder.remote(address).create()
        self.addCleanup(other.stop)
        for spark, value in [(self.spark, 1), (other, 2)]:
            with self.assertRaisesRegex(errors.PythonException, "No module named 'added'"):
                spark.range(1).select(F.udf(answer, "int")("id")).collect()
            with tempfile.TemporaryDirectory() as folder:
                for name, text in [("added.py", f"VALUE = {value}"), ("large.txt", "x" * 100_000)]:
                    with open(f"{folder}/{name}", "w") as file:
                        file.write(text)
                with zipfile.ZipFile(f"{folder}/packed.zip", "w") as archive:
                    archive.writestr("packed/__init__.py", "VALUE = 10")
                spark.addArtifacts(f"{folder}/added.py", f"{folder}/packed.zip", pyfile=True)
                spark.addArtifacts(f"{folder}/large.txt", file=True)
            self.rows(spark.range(1).select(F.udf(answer, "int")("id")), (100_010 + value,))

    def test_a_function_fails_alone(self):
        def raises(n):
            print("this goes to the server's log")
            return 1 / (n - 3)

        with self.assertRaisesRegex(errors.PythonException, r"(?s)in raises.*ZeroDivisionError"):
            self.sales.select(F.udf(raises, "double")("n")).collect()
        with self.assertRaisesRegex(errors.PySparkException, "exit status 9"):
            self.sales.select(F.udf(lambda n: os._exit(9))("n")).collect()

        def interrupt():
            while not self.spark.interruptAll():  # the query may not have begun
                time.sleep(0.2)

        timer = threading.Timer(2, interrupt)
        timer.start()
        with self.assertRaisesRegex(errors.PySparkException, "OPERATION_CANCELED"):
            self.sales.select(F.udf(lambda n: time.sleep(3600))("n")).collect()
        timer.join()
        self.rows(self.spark.range(1).select(F.udf(lambda n: n + 1, "long")("id")), (1,))

    def test_errors_have_their_classes(self):
        for text, exception in [("SELEC 1", errors.ParseException), ("SELECT nothing", errors.AnalysisException),
                                ("SELECT 1 / 0", errors.ArithmeticException), ("SELECT int('x')", errors.NumberFormatException)]:
            with self.subTest(text), self.assertRaises(exception):
                self.spark.sql(text).collect()
        with self.assertRaisesRegex(errors.UnsupportedOperationException, "streaming"):
            self.spark.readStream.format("rate").load().schema


if __name__ == "__main__":
    # The finalizer of a dropped SparkSession shuts a thread pool down. A collection that runs it inside that pool's submit
    # waits for a lock that its own thread holds, whatever the server.
    gc.disable()
    faulthandler.dump_traceback_later(300, exit=True)
    with serving.flint(sys.argv[1]) as (address, _):
        passed = unittest.main(argv=sys.argv[:1] + sys.argv[2:], exit=False).result.wasSuccessful()
    sys.exit(not passed)
