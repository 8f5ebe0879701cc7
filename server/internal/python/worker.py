"""Runs the functions of PySpark programs for Flint's server. worker.go describes the frames."""
import os
import struct
import sys
import traceback

# Functions may print and read, so the pipes move out of their way.
source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)


def receive():
    head = source.read(5)
    if len(head) < 5:
        os._exit(0)
    kind, size = struct.unpack(">cI", head)
    return kind, source.read(size)


def send(kind, payload=b""):
    sys.stdout.flush()
    sink.write(struct.pack(">cI", kind, len(payload)))
    sink.write(payload)
    sink.flush()


def send_traceback():
    """Leaves out the frames of this script."""
    failure = traceback.TracebackException(*sys.exc_info())
    failure.stack[:] = [frame for frame in failure.stack if frame.name not in OWN_FUNCTIONS or frame.filename != "<string>"]
    send(b"E", "".join(failure.format()).encode(errors="replace"))


OWN_FUNCTIONS = {"serve", "call", "compute", "stream", "load", "analyze", "evaluate_table", "stream_table", "send_all"}

try:
    import base64
    import contextlib
    import datetime
    import decimal
    import functools
    import glob
    import importlib
    import inspect
    import itertools
    import json
    import pickle

    import pyarrow as pa
    from pyspark import cloudpickle
    from pyspark.sql import types
    from pyspark.sql.conversion import ArrowTableToRowsConversion, LocalDataToArrowConversion
    from pyspark.sql.pandas import types as pandas_types
    from pyspark.sql.udtf import AnalyzeArgument, AnalyzeResult, SkipRestOfInputTableException
except ImportError:
    send_traceback()
    sys.exit(1)

ARROW_KINDS = {207, 209, 210, 215, 250, 251, 252, 302}
# This has the files of the session that the process serves, if it serves only one.
FOLDER = sys.argv[1] and os.path.abspath(sys.argv[1])
RESULT_ROWS = 2048


def find_files():
    """Makes the modules that the session has added so far importable, and its other files known to SparkFiles."""
    from pyspark import SparkFiles

    modules = os.path.join(FOLDER, "pyfiles")
    archives = [path for path in glob.glob(os.path.join(glob.escape(modules), "*")) if path.endswith((".zip", ".egg", ".jar"))]
    sys.path[1:1] = [path for path in (modules, *sorted(archives)) if path not in sys.path]
    sys.path_importer_cache.pop(modules, None)
    importlib.invalidate_caches()
    SparkFiles._root_directory = os.path.join(FOLDER, "files")
    SparkFiles._is_running_on_worker = True


def read_table(payload):
    return pa.ipc.open_stream(payload).read_all()


def send_batch(batch):
    stream = pa.BufferOutputStream()
    with pa.ipc.new_stream(stream, batch.schema) as writer:
        writer.write_batch(batch)
    send(b"B", stream.getvalue())


def spark_type(arrow_type):
    return pandas_types.from_arrow_type(arrow_type, prefer_timestamp_ntz=True)


def whole(array):
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def python_values(array):
    schema = types.StructType([types.StructField("value", spark_type(array.type))])
    return [row[0] for row in ArrowTableToRowsConversion.convert(pa.table({"value": array}), schema)]


def arrow_values(values, arrow_type):
    if not values:
        return pa.array([], arrow_type)
    schema = types.StructType([types.StructField("value", spark_type(arrow_type))])
    return whole(LocalDataToArrowConversion.convert([(value,) for value in values], schema, False)[0]).cast(arrow_type)


PLAIN_CLASSES = [
    (types.BooleanType, bool), (types.IntegralType, int), (types.DecimalType, decimal.Decimal), (types.FractionalType, float),
    (types.DateType, datetime.date), (types.TimestampType, datetime.datetime), (types.TimestampNTZType, datetime.datetime),
    (types.BinaryType, (bytes, bytearray)), (types.DayTimeIntervalType, datetime.timedelta),
]


def or_null(wanted):
    """Returns what makes NULL of a result of another type, as Spark does for a plain function."""
    if isinstance(wanted, types.StringType):
        return lambda v: None if v is None else str(v).lower() if isinstance(v, bool) else str(v)
    if isinstance(wanted, types.ArrayType):
        element = or_null(wanted.elementType)
        return lambda v: [element(e) for e in v] if isinstance(v, (list, tuple)) else None
    if isinstance(wanted, types.MapType):
        key, value = or_null(wanted.keyType), or_null(wanted.valueType)
        return lambda v: {key(k): value(e) for k, e in v.items()} if isinstance(v, dict) else None
    if isinstance(wanted, types.StructType):
        return or_null_row(wanted)
    for spark_class, python_class in PLAIN_CLASSES:
        if isinstance(wanted, spark_class):
            return lambda v: v if isinstance(v, python_class) and isinstance(v, bool) == (python_class is bool) else None
    return lambda v: v


def or_null_row(wanted):
    fields = [or_null(field.dataType) for field in wanted]

    def convert(value):
        if value is None:
            return None
        if not isinstance(value, (tuple, list)):
            named = value if isinstance(value, dict) else vars(value)
            value = [named.get(name) for name in wanted.names]
        if len(value) != len(fields):
            raise ValueError(f"a result has {len(value)} fields, and its type {len(fields)}")
        return tuple(field(v) for field, v in zip(fields, value))

    return convert


def is_number(arrow_type):
    return pa.types.is_integer(arrow_type) or pa.types.is_floating(arrow_type)


class Pandas:
    """Converts between Arrow and pandas, as Spark does."""

    def __init__(self, zone):
        import pandas

        self.pandas, self.zone = pandas, zone or pandas_types._get_local_timezone()
        self.reader = functools.cache(lambda arrow_type: pandas_types._create_converter_to_pandas(
            spark_type(arrow_type), nullable=True, timezone=self.zone, struct_in_pandas="dict"))
        self.writer = functools.cache(lambda arrow_type: pandas_types._create_converter_from_pandas(
            spark_type(arrow_type), timezone=self.zone, error_on_duplicated_field_names=False))

    def series(self, array):
        if is_number(array.type) and array.null_count == 0:  # the general way takes longer than most functions
            return self.pandas.Series(whole(array).to_numpy(zero_copy_only=False, writable=True), copy=False)
        return self.reader(array.type)(array.to_pandas(date_as_object=True, coerce_temporal_nanoseconds=True))

    def frame(self, table):
        columns = [self.series(column).rename(name) for name, column in zip(table.schema.names, table.columns)]
        return self.pandas.concat(columns, axis=1) if columns else self.pandas.DataFrame(index=range(table.num_rows))

    def argument(self, array):
        if pa.types.is_struct(array.type):
            return self.frame(pa.Table.from_arrays(array.flatten(), [field.name for field in array.type]))
        return self.series(array)

    def array(self, result, arrow_type):
        if isinstance(result, self.pandas.DataFrame):
            return self.rows(result, arrow_type)
        if is_number(arrow_type) and isinstance(result, self.pandas.Series) and result.dtype in ("int64", "float64"):
            return pa.array(result.to_numpy(), arrow_type, from_pandas=True)
        if not hasattr(result, "__len__"):
            raise TypeError(f"the function must return a pandas Series, not {type(result).__name__}")
        series = self.writer(arrow_type)(self.pandas.Series(result))
        if isinstance(series.dtype, self.pandas.CategoricalDtype):
            series = series.astype(series.dtype.categories.dtype)
        mask = None if hasattr(series.array, "__arrow_array__") else series.isnull()
        return whole(pa.Array.from_pandas(series, mask=mask, type=arrow_type, safe=True))

    def rows(self, frame, arrow_type):
        if not isinstance(frame, self.pandas.DataFrame):
            raise TypeError(f"the function must return a pandas DataFrame, not {type(frame).__name__}")
        if frame.empty and len(frame.columns) == 0:
            return pa.array([], arrow_type)
        is_named = any(isinstance(name, str) for name in frame.columns)
        order = positions(list(frame.columns), arrow_type, is_named)
        return structs([self.array(frame.iloc[:, at], field.type) for at, field in zip(order, arrow_type)], arrow_type)


class Arrow:
    """Has the methods of Pandas, for the functions that take Arrow as it is."""

    def frame(self, table):
        return table

    def argument(self, array):
        return array

    def array(self, result, arrow_type):
        return whole(result).cast(arrow_type)

    def rows(self, table, arrow_type):
        if table.num_columns == 0:
            return pa.array([], arrow_type)
        order = positions(table.schema.names, arrow_type, True)
        return structs([self.array(table.column(at), field.type) for at, field in zip(order, arrow_type)], arrow_type)


def positions(names, arrow_type, is_named):
    wanted = [field.name for field in arrow_type]
    if len(names) != len(wanted) or is_named and set(names) != set(wanted):
        raise ValueError(f"the result has the columns {names}, and its schema {wanted}")
    return [names.index(name) for name in wanted] if is_named else range(len(wanted))


def structs(columns, arrow_type):
    return pa.StructArray.from_arrays(columns, fields=list(arrow_type)) if columns else pa.array([], arrow_type)


def lists(groups, arrow_type):
    offsets = [0]
    for group in groups:
        offsets.append(offsets[-1] + len(group))
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), pa.concat_arrays(groups), type=arrow_type)


def table_at(column, row):
    """Returns a list of structs as a table, which is empty for NULL."""
    rows = column[row].values
    return pa.Table.from_batches([pa.RecordBatch.from_struct_array(pa.array([], column.type.value_type) if rows is None else rows)])


class Function:
    """A user's function. All kinds but those that map a partition give one value for each row of a batch."""

    def __init__(self, header, pickled, schema):
        self.header, self.pickled, self.schema = header, pickled, schema
        self.kind = header["Kind"]
        self.function = self.results = self.waiting = None

    def load(self):
        own = "%d.%d" % sys.version_info[:2]
        if self.header["Version"] != own:
            raise RuntimeError(f"[PYTHON_VERSION_MISMATCH] the client has Python {self.header['Version']}, and the server {own}; "
                               "PYSPARK_PYTHON chooses the server's")
        if self.kind in ARROW_KINDS:
            self.form = Arrow()
        elif self.kind in range(200, 300):
            self.form = Pandas(self.header["Zone"])
        if FOLDER:
            find_files()
        loaded = pickle.loads(self.pickled)
        self.function = loaded if self.kind >= 300 else loaded[0]

    def by_name(self, function):
        """Returns a function that takes by position what is to be passed by name."""
        names = self.header["Names"] or []
        if not any(names):
            return function
        return lambda *args: function(*[a for a, n in zip(args, names) if not n], **{n: a for a, n in zip(args, names) if n})

    def call(self):
        is_stream = self.kind in (205, 207) or self.header["Table"]
        table = None if is_stream else read_table(receive()[1])
        if self.function is None:
            self.load()
        if self.header["Question"]:
            return self.analyze(table)
        if self.header["Table"]:
            return self.stream_table()
        if is_stream:
            return self.stream()
        results = self.compute([whole(column) for column in table.columns], table.num_rows, self.schema[0].type)
        send_batch(pa.RecordBatch.from_arrays([results], schema=self.schema))

    def compute(self, columns, count, result):
        function = self.by_name(self.function)
        if self.kind in (100, 101):
            values = [function(*row) for row in python_rows(columns, count)]
            return arrow_values(list(map(or_null(spark_type(result)), values)), result) if self.kind == 100 else lenient(values, result)
        if self.kind in (200, 250):
            return self.form.array(function(*map(self.form.argument, columns)), result)
        if self.kind in (204, 251):
            return self.iterate(columns, count, result)
        if self.kind in (202, 252):
            groups = (table_at(columns[0], row) for row in range(count))
            values = [function(*(self.form.argument(whole(column)) for column in group.columns)) for group in groups]
            if self.kind == 252:
                return pa.array([v.as_py() if isinstance(v, pa.Scalar) else v for v in values], result)
            return self.form.array(self.form.pandas.Series(values, dtype=object), result)
        if self.kind == 302:
            return self.generate(([column.slice(row, 1) for column in columns] for row in range(count)), result)
        if self.kind >= 300:
            return self.generate(python_rows(columns, count), result)
        keys = python_values(columns[0]) if columns[0].type.num_fields else [()] * count
        return lists([self.group(keys[row], columns, row, result.value_type) for row in range(count)], result)

    def iterate(self, columns, count, result):
        """Keeps the function's generator from batch to batch, so that what it sets up is set up once.

        One that reads ahead finds its input at an end, and is started again for the next batch."""

        def batches():
            while self.waiting is not None:
                batch, self.waiting = self.waiting, None
                yield batch

        arguments = tuple(map(self.form.argument, columns))
        self.waiting = arguments[0] if len(arguments) == 1 else arguments
        results, self.results, parts = self.results, None, []
        for attempt in (results or (), None):
            results = iter(self.function(batches())) if attempt is None else attempt
            for part in results:
                parts.append(self.form.array(part, result))
                if self.waiting is None and sum(map(len, parts)) >= count:
                    self.results = results
                    break
            if self.waiting is None:
                break
        return pa.concat_arrays(parts or [pa.array([], result)])

    def group(self, key, columns, row, result):
        tables = [table_at(column, row) for column in columns[1:]]
        arguments = [self.form.frame(table) for table in tables]
        if self.kind in (215, 216):
            arguments = [iter(tables[0].to_batches() if self.kind == 215 else arguments)]
        if len(inspect.getfullargspec(self.function).args) > len(arguments):
            is_arrow = self.kind in ARROW_KINDS
            arguments.insert(0, tuple(field[row] for field in columns[0].flatten()) if is_arrow else tuple(key))
        given = self.function(*arguments)
        parts = [self.form.rows(part, result) for part in (given if self.kind in (215, 216) else [given])]
        return pa.concat_arrays(parts or [pa.array([], result)])

    def generate(self, rows, result):
        if hasattr(self.function, "terminate") and not self.header["IsOnce"]:
            raise NotImplementedError("Flint runs a table function with a method terminate only on constants or a table")
        groups = []
        for row in rows:
            if self.results is None or self.header["IsOnce"]:
                self.results = self.instance()
            instance = self.results
            try:
                given = list(self.by_name(instance.eval)(*row) or ())
                given += list(getattr(instance, "terminate", list)() or ())
            finally:
                if self.header["IsOnce"]:
                    getattr(instance, "cleanup", list)()
            groups.append(given)
        row_type = result.value_type
        if self.kind == 302:
            none = pa.array([], row_type)
            return lists([pa.concat_arrays([none, *(self.form.rows(part, row_type) for part in given)]) for given in groups], result)
        convert = result_row(row_type)
        return arrow_values([list(map(convert, given)) for given in groups], result)

    def analyze(self, table):
        question = self.header["Question"]
        arguments = [
            AnalyzeArgument(spark_type(column.type), python_values(whole(column))[0], at == question["Table"], question["IsConstant"][at])
            for at, column in enumerate(table.columns)]
        result = self.by_name(self.function.analyze)(*arguments)
        if not isinstance(result, AnalyzeResult) or not isinstance(result.schema, types.StructType):
            raise TypeError("analyze must return an AnalyzeResult whose schema is a StructType")
        if question["Table"] < 0 and (result.withSinglePartition or result.partitionBy):
            raise ValueError("analyze partitions a table, but the call has none")
        columns = pa.RecordBatch.from_pylist([], pandas_types.to_arrow_schema(result.schema))
        order = [{"SQL": key.name, "Descending": not key.ascending,
                  "NullsFirst": key.ascending if key.overrideNullsFirst is None else key.overrideNullsFirst} for key in result.orderBy]
        send(b"B", json.dumps({
            "SinglePartition": result.withSinglePartition, "PartitionBy": [key.name for key in result.partitionBy], "OrderBy": order,
            "Select": [{"SQL": column.name, "Alias": column.alias} for column in result.select],
            "Pickle": base64.b64encode(cloudpickle.dumps(result)).decode(),
        }).encode())
        send_batch(columns)

    def instance(self):
        """Makes an object of a table function's class, with the result of analyze if it takes that."""
        if self.header["Analysis"] and len(inspect.getfullargspec(self.function.__init__).args) > 1:
            return self.function(pickle.loads(base64.b64decode(self.header["Analysis"])))
        return self.function()

    def evaluate_table(self):
        """Yields the results for a partition of a table. The rows with equal keys go to one object."""
        count = self.header["Table"]["Arguments"]
        split = self.arrow_runs if self.kind == 302 else python_rows
        rows = (row for table in input_tables() for row in split([whole(column) for column in table.columns], table.num_rows))
        if self.header["Table"]["IsWhole"]:
            groups = [((), rows)]
        else:
            groups = itertools.groupby(rows, lambda row: comparable(row[count:]))
        for _, group in groups:
            instance = self.instance()
            evaluate = self.by_name(instance.eval)
            try:
                with contextlib.suppress(SkipRestOfInputTableException):
                    for row in group:
                        yield from evaluate(*row[:count]) or ()
                yield from getattr(instance, "terminate", list)() or ()
            finally:
                getattr(instance, "cleanup", list)()

    def arrow_runs(self, columns, count):
        """Yields, for each run of rows with equal keys, the arguments in Arrow and then the keys."""
        arguments, table = self.header["Table"]["Arguments"], self.header["Table"]["Table"]
        start = 0
        for key, run in itertools.groupby(python_rows(columns[arguments:], count), comparable):
            length = sum(1 for _ in run)
            pieces = [column.slice(start, length) for column in columns[:arguments]]
            pieces[table] = pa.RecordBatch.from_struct_array(pieces[table])
            yield (*pieces, *key)
            start += length

    def stream_table(self):
        columns = pa.struct(list(self.schema))
        if self.kind == 302:
            parts = (self.form.rows(part, columns) for part in self.evaluate_table())
        else:
            rows = map(result_row(columns), self.evaluate_table())
            parts = (arrow_values(part, columns) for part in iter(lambda: list(itertools.islice(rows, RESULT_ROWS)), []))
        send_all(parts)

    def stream(self):
        def batches():
            for table in input_tables():
                yield from table.to_batches() if self.kind == 207 else [self.form.frame(table)]

        columns = pa.struct(list(self.schema))
        send_all(self.form.rows(part, columns) for part in self.function(batches()))


def send_all(parts):
    for rows in parts:
        if len(rows):
            send_batch(pa.RecordBatch.from_struct_array(rows))
    send(b"D")


def result_row(row_type):
    """Returns what converts a row that a table function yields, where None stands for a row of NULLs."""
    convert, empty = or_null(spark_type(row_type)), (None,) * row_type.num_fields
    return lambda row: convert(empty if row is None else row)


def input_tables():
    while True:
        send(b"N")
        kind, payload = receive()
        if kind == b"D":
            return
        yield read_table(payload)


def comparable(key):
    """Returns a value in which NaN equals itself, as it does in SQL."""
    if isinstance(key, (tuple, list)):
        return [comparable(part) for part in key]
    return "NaN" if key != key else key


def python_rows(columns, count):
    return zip(*map(python_values, columns)) if columns else [()] * count


def lenient(values, arrow_type):
    """Converts the results of a function that was declared with useArrow, which may be of another type."""
    try:
        return arrow_values(values, arrow_type)
    except (pa.ArrowInvalid, pa.ArrowTypeError):
        return pa.array(values).cast(arrow_type)


def serve():
    functions = {}
    while True:
        kind, payload = receive()
        if kind == b"X":
            functions.clear()
        elif kind == b"F":
            header = json.loads(payload)
            functions[header["ID"]] = Function(header, receive()[1], read_table(receive()[1]).schema)
        else:
            try:
                functions[payload.decode()].call()
            except Exception:
                send_traceback()


serve()
