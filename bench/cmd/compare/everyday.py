"""Writes files again as pyarrow and Polars do by default (rewrite DIR), or answers statements as Polars (serve)."""
import json
import re
import sys
from pathlib import Path

import polars
import pyarrow.parquet


def rewrite(folder):
    for file in (folder / "pyarrow").iterdir():
        pyarrow.parquet.write_table(pyarrow.parquet.read_table(file), folder / file.name)
        file.unlink()
    for file in (folder / "polars").iterdir():
        polars.read_parquet(file).write_parquet(folder / file.name)
        file.unlink()


def text_of(value):
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None else re.sub(r"(:\d\d\.\d*?[1-9])0+$", r"\1", str(value))


def answer(context, statement):
    if view := re.match(r"CREATE TEMPORARY VIEW (\w+) AS SELECT \* FROM '(.*)'", statement):
        context.register(view[1], polars.scan_parquet(view[2]))
        return {"rows": []}
    statement = re.sub(r"FROM ('[^']*\.csv[.gz]*')", r"FROM read_csv(\1)", statement)
    statement = re.sub(r"FROM ('[^']*\.jsonl')", r"FROM read_json(\1)", statement)
    rows = context.execute(name_columns(statement)).collect().rows()
    return {"rows": [[text_of(value) for value in row] for row in rows]}


def name_columns(statement):
    """Polars names a result after the column that it reads, and refuses two of one name."""
    items, depth, start = [], 0, len("SELECT ")
    for token in re.finditer(r"'[^']*'|[(),]|\sFROM\s", statement):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if depth == 0 and token[0].strip() in (",", "FROM"):
            item = statement[start:token.start()]
            items.append(f"{item} AS c{len(items)}" if item.endswith(")") else item)
            start = token.end()
            if token[0] != ",":
                return f"SELECT {','.join(items)} FROM {statement[start:]}"
    return statement


def serve():
    context, statement = polars.SQLContext(), ""
    for line in sys.stdin:
        if line != ";\n":
            statement += line
            continue
        try:
            reply = answer(context, statement)
        except (Exception, polars.exceptions.PanicException) as error:
            reply = {"error": str(error)}
        print(json.dumps(reply, separators=(",", ":")), flush=True)
        statement = ""


if sys.argv[1] == "rewrite":
    rewrite(Path(sys.argv[2]))
else:
    serve()
