"""Makes the Delta tables that are timed, in deltalake's process, and has deltalake's side of each task."""
import os
import shutil
import uuid
from pathlib import Path


def link_tables(parquet, folder):
    """Gives each Parquet file a folder to itself, for CONVERT TO DELTA."""
    for file in Path(parquet).glob("*.parquet"):
        (Path(folder) / file.stem).mkdir(parents=True)
        os.link(file, Path(folder) / file.stem / file.name)


def make_merge(parquet, folder):
    """Makes lineitem, and changes for 1 % of its rows, spread over all of it. One in five of those is new."""
    write_deltalake(f"{folder}/lineitem", pyarrow.parquet.read_table(f"{parquet}/lineitem.parquet"))
    changes = sql("""
        SELECT * REPLACE (CASE WHEN l_partkey % 500 = 0 THEN -l_orderkey ELSE l_orderkey END AS l_orderkey,
            l_suppkey + 1 AS l_suppkey, 'changed' AS l_comment)
        FROM t WHERE l_partkey % 100 = 0""", t=DeltaTable(f"{folder}/lineitem"))
    pyarrow.parquet.write_table(fitted(DeltaTable(f"{folder}/lineitem"), changes), f"{folder}/changes.parquet")


def copy_table(source, copy):
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(source, copy, copy_function=os.link)


def merge(path, changes, on):
    merger = DeltaTable(path).merge(pyarrow.parquet.read_table(changes), on, source_alias="s", target_alias="t")
    merger.when_matched_update_all().when_not_matched_insert_all().execute()


def digest(path):
    return sql("""
        SELECT count(*), sum(l_orderkey), sum(l_suppkey * l_linenumber), sum(l_extendedprice), max(l_shipdate),
            sum(length(l_comment)) FROM t""", t=DeltaTable(path))


def make_logs(folder, files):
    """Makes the log of a table with a day for each 100 files, with and without a checkpoint. It has no data files."""
    schema = pyarrow.schema({"id": "int64", "amount": "double", "name": "string", "day": "int32"})
    DeltaTable.create(f"{folder}/commits", schema, partition_by=["day"])
    for day in range(files // 100):
        with open(f"{folder}/commits/_delta_log/{day + 1:020}.json", "w") as commit:
            for file in range(100 * day, 100 * day + 100):
                print(json.dumps({"add": added(day, file)}, separators=(",", ":")), file=commit)
    copy_table(f"{folder}/commits", f"{folder}/checkpoint")
    DeltaTable(f"{folder}/checkpoint").create_checkpoint()


def added(day, file):
    stats = {
        "numRecords": 1000,
        "minValues": {"id": 1000 * file, "amount": file / 8, "name": f"a{file}"},
        "maxValues": {"id": 1000 * file + 999, "amount": file + 0.5, "name": f"z{file}"},
        "nullCount": {"id": 0, "amount": file % 7, "name": 0},
    }
    return {
        "path": f"day={day}/part-{uuid.uuid4()}.parquet", "partitionValues": {"day": str(day)}, "size": 20000 + file,
        "modificationTime": 1700000000000 + file, "dataChange": True, "stats": json.dumps(stats, separators=(",", ":")),
    }
