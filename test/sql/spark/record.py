"""Records PySpark's answer to each case that has none, by evaluating the same text that the tests will.

Add a case with only its `code` to frames.json, or with `table` and `code` to columns.json. Then run this file with a
Python that has pyspark 4.1.2, in the UTC time zone.
"""
import datetime
import decimal
import json
import math
import pathlib
import re

from pyspark.sql import GroupedData, Row, SparkSession, Window, functions
from pyspark.sql.classic.column import Column
from pyspark.sql.classic.dataframe import DataFrame

FOLDER = pathlib.Path(__file__).parent
spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.ui.enabled", False)
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.sql.session.timeZone", "UTC")
    .config("spark.sql.shuffle.partitions", 1)
    .getOrCreate()
)
spark.sparkContext.setLogLevel("OFF")

# These give PySpark the methods that TypeScript has in place of operators and keyword arguments.
OPERATORS = dict(eq="eq", neq="ne", gt="gt", gte="ge", lt="lt", lte="le", add="add", sub="sub", mul="mul", div="truediv", mod="mod", and_="and", or_="or")
for ours, theirs in OPERATORS.items():
    setattr(Column, ours, getattr(Column, f"__{theirs}__"))
cast, agg, dropna, union_by_name = Column.cast, GroupedData.agg, DataFrame.dropna, DataFrame.unionByName
Column.cast = lambda self, to: cast(self, ddl(to))
Column.tryCast = lambda self, to: self.try_cast(ddl(to))
Column.ascNullsLast, Column.descNullsFirst = Column.asc_nulls_last, Column.desc_nulls_first
GroupedData.agg = lambda self, named: agg(self, *(column.alias(name) for name, column in named.items()))
DataFrame.agg = lambda self, named: self.groupBy().agg(named)
DataFrame.dropna = lambda self, options: dropna(self, **options)
DataFrame.unionByName = lambda self, other, options: union_by_name(self, other, **options)


def ddl(kind):
    if isinstance(kind, list):
        return f"array<{ddl(kind[0])}>"
    if isinstance(kind, dict):
        return "struct<" + ",".join(f"{name}:{ddl(field)}" for name, field in kind.items()) + ">"
    return "double" if kind == "number" else kind


MAKERS = {
    "number": float,
    "float": float,
    "bigint": int,
    "date": datetime.date.fromisoformat,
    "timestamp": datetime.datetime.fromisoformat,
    "decimal(8,2)": decimal.Decimal,
}


def typed(value, kind):
    return MAKERS[kind](value) if value is not None and isinstance(kind, str) and kind in MAKERS else value


def plain(value):
    """What JSON cannot hold exactly becomes text."""
    if isinstance(value, Row):
        return plain(value.asDict())
    if isinstance(value, dict):
        return {name: plain(field) for name, field in value.items()}
    if isinstance(value, (list, bytes, bytearray)):
        return [plain(item) for item in value]
    if isinstance(value, datetime.datetime):
        return value.isoformat(timespec="milliseconds") + "Z"
    if isinstance(value, datetime.date):
        return value.isoformat() + "T00:00:00.000Z"
    if isinstance(value, decimal.Decimal):
        return format(value.normalize(decimal.Context(prec=38)), "f")
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)
    if isinstance(value, int) and abs(value) >= 2**53:
        return str(value)
    return value


def function_named(name):
    spellings = [name, name.lower(), re.sub("[A-Z]", lambda letter: "_" + letter[0].lower(), name)]
    return next((getattr(functions, each) for each in spellings if hasattr(functions, each)), None)


def table_of(schema, rows):
    frame = spark.createDataFrame([list(map(typed, row, schema.values())) for row in rows], ddl(schema))
    # With its rows in the driver, Spark answers most cases without a job.
    return DataFrame(spark._jsparkSession.createDataFrame(frame._jdf.collectAsList(), frame._jdf.schema()), spark)


tables = {name: table_of(**table) for name, table in json.loads((FOLDER / "tables.json").read_text()).items()}
NAMES = dict(Window=Window, null=None, true=True, false=False, not_=lambda column: ~column, **tables)
NAMES["count"] = lambda column="*": functions.count(column)


def evaluate(code):
    python = re.sub(r"\(([\w, ]+)\) =>", r"lambda \1:", re.sub(r"\b(and|or|not)\(", r"\1_(", code))
    return eval(python, {**{name: function_named(name) for name in re.findall(r"\w+", code)}, **NAMES})


def frame_answer(case):
    frame = evaluate(case["code"])
    rows = [plain(list(row)) for row in frame.collect()]
    return dict(columns=frame.columns, types=[kind for _, kind in frame.dtypes], rows=rows)


def column_answer(case):
    table, column = tables[case["table"]], evaluate(case["code"])
    frame = agg(table.groupBy(case["groupBy"]), column) if "groupBy" in case else table.select("id", column)
    name, kind = frame.dtypes[1]
    return dict(name=name, type=kind, values=[plain(row[1]) for row in sorted(frame.collect(), key=lambda row: row[0])])


for file, answer_of in [("columns.json", column_answer), ("frames.json", frame_answer)]:
    cases = json.loads((FOLDER / file).read_text())
    for case in cases:
        if case.keys() & {"values", "rows", "refused"}:
            continue
        try:
            case.update(answer_of(case))
        except Exception as error:
            case["refused"] = (hasattr(error, "getCondition") and error.getCondition()) or str(error).split("\n")[0]
    (FOLDER / file).write_text("[\n" + ",\n".join(json.dumps(case, ensure_ascii=False) for case in cases) + "\n]\n")
