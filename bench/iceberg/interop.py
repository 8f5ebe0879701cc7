"""Has Flint and pyiceberg read and change each other's tables, through a real catalog. It fails on any difference.

    interop.py SQLSHELL
"""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timezone
from decimal import Decimal

import pyarrow as pa
from pyiceberg.types import StringType

sys.dont_write_bytecode = True
import peers

catalog = peers.pyiceberg()


def flint(sql):
    return peers.flint(sys.argv[1], sql)


def check(what, got, want):
    if got != want:
        raise SystemExit(f"{what}:\n got {got}\nwant {want}")


def theirs(table, **scan):
    return sorted(catalog.load_table(table).scan(**scan).to_arrow().to_pylist(), key=lambda row: row["id"])


def ours(source):
    return [(int(id), city) for id, city in flint(f"SELECT id, city FROM {source} ORDER BY id")]


def pairs(rows):
    return [(row["id"], row["city"]) for row in rows]


def every_type():
    flint("""CREATE TABLE db.types (id BIGINT NOT NULL, ok BOOLEAN, n INT, x DOUBLE, small DECIMAL(5, 2), big DECIMAL(30, 2), s STRING,
        bin BINARY, day DATE, at TIMESTAMP, wall TIMESTAMP_NTZ, list ARRAY<INT>, m MAP<STRING, INT>, pair STRUCT<b: STRING>)
        PARTITIONED BY (ok, truncate(10, n), small, years(day), hours(at));
        INSERT INTO db.types VALUES (1, true, -11, 2.5, -1.25, 12345678901234567890.12, repeat('é', 40), X'00FF', DATE'1969-12-31',
        TIMESTAMP'2020-01-02 03:04:05.000006', TIMESTAMP_NTZ'1950-01-01', array(1, NULL), map('k', 1), named_struct('b', 'c'));
        INSERT INTO db.types (id) VALUES (2)""")
    full = {
        "id": 1, "ok": True, "n": -11, "x": 2.5, "small": Decimal("-1.25"), "big": Decimal("12345678901234567890.12"), "s": "é" * 40,
        "bin": b"\x00\xff", "day": date(1969, 12, 31), "at": datetime(2020, 1, 2, 3, 4, 5, 6, timezone.utc), "wall": datetime(1950, 1, 1),
        "list": [1, None], "m": [("k", 1)], "pair": {"b": "c"},
    }
    check("every type", theirs("db.types"), [full, dict.fromkeys(full) | {"id": 2}])
    # pyiceberg skips files by the partitions and bounds that Flint wrote.
    for wanted in ["n = -11", "x > 2", "small = -1.25", f"s = '{'é' * 40}'", "day < '1970-01-01'", "at > '2020-01-02T03:04:05+00:00'"]:
        check(wanted, [row["id"] for row in theirs("db.types", row_filter=wanted)], [1])
    check("files that bounds leave", len(list(catalog.load_table("db.types").scan(row_filter="id = 2").plan_files())), 1)


def changes_by_both():
    """Makes random changes, by each in turn, and keeps the rows that they should leave."""
    draw = random.Random(1)
    flint("CREATE TABLE db.both PARTITIONED BY (city) AS SELECT id, 'Oslo' AS city FROM range(3)")
    rows = {id: "Oslo" for id in range(3)}
    for step in range(21):
        id, city = draw.choice(sorted(rows) or [0]), draw.choice(["Oslo", "Lima", "a b/é"])
        new = 100 + step
        match step % 7:
            case 0:
                flint(f"INSERT INTO db.both VALUES ({new}, '{city}'), ({new + 100}, NULL)")
                rows |= {new: city, new + 100: None}
            case 1:
                catalog.load_table("db.both").append(pa.table({"id": [new, new + 100], "city": [city, city]}))
                rows |= {new: city, new + 100: city}
            case 2:
                flint(f"UPDATE db.both SET city = '{city}' WHERE id >= {id} AND id % 2 = 0")
                rows |= {key: city for key in rows if key >= id and key % 2 == 0}
            case 3:
                catalog.load_table("db.both").delete(f"id = {id}")
                rows.pop(id)
            case 4:
                flint(f"""MERGE INTO db.both t USING (VALUES ({id}, '{city}'), ({new}, 'Pune')) s(id, city) ON t.id = s.id
                    WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *""")
                rows |= {id: city, new: "Pune"}
            case 5:
                flint(f"DELETE FROM db.both WHERE id = {id}")
                rows.pop(id)
            case 6:
                flint(f"INSERT OVERWRITE db.both PARTITION (city = 'Oslo') VALUES ({new})")
                rows = {key: value for key, value in rows.items() if value != "Oslo"} | {new: "Oslo"}
        check(f"pyiceberg after step {step}", pairs(theirs("db.both")), sorted(rows.items()))
        check(f"Flint after step {step}", ours("db.both"), sorted(rows.items()))
    flint("CREATE OR REPLACE TABLE db.both PARTITIONED BY (bucket(2, id)) AS SELECT 1 AS id, 'new' AS city")
    catalog.load_table("db.both").inspect.files()
    flint("CREATE OR REPLACE TABLE db.both PARTITIONED BY (city) AS SELECT 1 AS id, 'new' AS city UNION ALL SELECT 2, ''")
    check("beside the empty string", pairs(theirs("db.both", row_filter="city = 'new'")), [(1, "new")])
    flint("CREATE OR REPLACE TABLE db.both PARTITIONED BY (bucket(2, id)) AS SELECT 1 AS id, 'new' AS city")
    check("replaced", pairs(theirs("db.both")), [(1, "new")])


def their_table():
    table = catalog.create_table("db.theirs", pa.schema([("id", pa.int32()), ("town", pa.string())]))
    table.append(pa.table({"id": pa.array([1], pa.int32()), "town": ["Oslo"]}))
    first = table.current_snapshot().snapshot_id
    table.manage_snapshots().create_tag(first, "first").commit()
    table.update_schema().rename_column("town", "city").commit()
    table.update_schema().add_column("town", StringType()).commit()
    table.update_spec().add_identity("city").commit()
    flint("INSERT INTO db.theirs VALUES (2, 'Lima', 'x'); UPDATE db.theirs SET town = 'y' WHERE id = 1")
    check("evolved", theirs("db.theirs"), [{"id": 1, "city": "Oslo", "town": "y"}, {"id": 2, "city": "Lima", "town": "x"}])
    check("a tag", flint("FROM db.theirs VERSION AS OF 'first'"), [["1", "Oslo"]])
    check("snapshots", flint("SELECT count(*) FROM db.theirs.snapshots"), [["3"]])
    check("by path", ours(f"iceberg.`{catalog.load_table('db.theirs').metadata_location}`"), [(1, "Oslo"), (2, "Lima")])


def four_writers():
    appends = 15
    flint("CREATE TABLE db.busy (id BIGINT, city STRING)")
    scripts = [";".join(f"INSERT INTO db.busy VALUES ({writer * appends + i}, 'c')" for i in range(appends)) for writer in range(4)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(flint, scripts))
    check("four writers", [row["id"] for row in theirs("db.busy")], list(range(4 * appends)))


def names():
    check("tables", [row[1] for row in flint("SHOW TABLES IN db")], sorted(name for _, name in catalog.list_tables("db")))
    flint("DROP TABLE db.busy")
    check("dropped", catalog.table_exists("db.busy"), False)


flint("CREATE NAMESPACE db")
for part in every_type, changes_by_both, their_table, four_writers, names:
    part()
    print(part.__name__, "agrees", flush=True)
