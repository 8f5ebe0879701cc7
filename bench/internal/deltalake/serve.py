"""Runs pieces of Python from standard input, and answers each with a line of JSON. See doc.go."""
import ast
import json
import math
import sys
from datetime import datetime
from decimal import Decimal

import deltalake
import pyarrow
import pyarrow.parquet
from deltalake import DeltaTable, write_deltalake


def sql(query, **tables):
    """Runs a query in deltalake's DataFusion, over the tables that the other arguments name."""
    builder = deltalake.QueryBuilder()
    for name, table in tables.items():
        builder.register(name, table)
    return pyarrow.table(builder.execute(query).read_all())


def fitted(table, rows):
    """Gives rows the types of a table's columns. They may have NULL anywhere, so that the table is what refuses it."""
    schema = pyarrow.schema(table.schema().to_arrow())
    return rows.cast(pyarrow.schema(schema.field(name).with_nullable(True) for name in rows.column_names))


def text_of(value):
    """Writes a value as Spark casts it to a string."""
    match value:
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case float() if not math.isfinite(value):
            return json.dumps(value)
        case Decimal():
            return f"{value:f}"
        case datetime():
            return value.replace(tzinfo=None).isoformat(" ", "microseconds").rstrip("0").rstrip(".")
        case dict():
            return "{" + ", ".join(map(text_of, value.values())) + "}"
        case list():
            return "[" + ", ".join(map(text_of, value)) + "]"
    return str(value)


def rows_of(result):
    if hasattr(result, "__arrow_c_stream__"):
        rows = zip(*(column.to_pylist() for column in pyarrow.table(result).columns))
    elif isinstance(result, list):
        rows = ([value] for value in result)
    else:
        rows = [] if result is None else [[result]]
    return [[None if value is None else text_of(value) for value in row] for row in rows]


def run(code):
    module = ast.parse(code)
    last = module.body.pop() if isinstance(module.body[-1], ast.Expr) else None
    exec(compile(module, "<input>", "exec"), globals())
    return last and eval(compile(ast.Expression(last.value), "<input>", "eval"), globals())


def serve():
    code = ""
    for line in sys.stdin:
        if line != ";\n":
            code += line
            continue
        try:
            reply = {"rows": rows_of(run(code))}
        except BaseException as error:  # A panic in Rust is not an Exception.
            reply = {"error": f"{type(error).__name__}: {error}"}
        print(json.dumps(reply), flush=True)
        code = ""


serve()
