"""Writes ORC files with pyarrow: make.py FOLDER ROWS. The files here have 60 rows.

Those named arrow.*.orc have the rows of arrow.parquet.
"""

# mypy: disable-error-code="import-not-found, import-untyped, no-untyped-call"

import datetime
import decimal
import pathlib
import random
import sys
from collections.abc import Callable
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import orc

folder, rows = pathlib.Path(sys.argv[1]), int(sys.argv[2])
random.seed(1)


def column(kind: Any, value: Callable[[int], Any]) -> Any:
    return pa.array([None if random.random() < 0.1 else value(i) for i in range(rows)], kind)


def outlier(_: int) -> int:
    return random.getrandbits(50) if random.random() < 0.03 else random.randrange(-9, 99)


def some(value: Callable[[int], Any]) -> list[Any]:
    return [value(i) for i in range(random.randrange(4))]


table = pa.table(
    {
        "id": pa.array(range(rows), pa.int64()),
        "flag": column(pa.bool_(), lambda _: random.random() < 0.5),
        "tiny": column(pa.int8(), lambda i: i // 7 % 256 - 128),
        "outliers": column(pa.int64(), outlier),
        "falling": column(pa.int32(), lambda i: -5 * i - random.randrange(5)),
        "any": column(pa.int64(), lambda i: random.getrandbits(i // 600 * 3 % 63 + 1)),
        "f": column(pa.float32(), lambda i: float("nan") if i % 25 == 0 else i / 10),
        "d": column(pa.float64(), lambda i: i + random.random()),
        "word": column(pa.string(), lambda i: f"w{i // 9:06}"),
        "raw": column(pa.binary(), lambda i: random.randbytes(i % 4)),
        "price": column(pa.decimal128(12, 3), lambda i: decimal.Decimal(i - 20) / 8),
        "wide": column(pa.decimal128(38, 0), lambda _: random.getrandbits(120) - 2**119),
        "day": column(pa.date32(), lambda i: datetime.date.fromordinal(1 + i * 997 % 800_000)),
        "at": column(pa.timestamp("us"), lambda i: (i - 30) * 86_400_250_001),
        "instant": column(pa.timestamp("us", "UTC"), lambda i: i * 3_600_000_001),
        "list": column(pa.list_(pa.int64()), lambda _: some(outlier)),
        "map": column(pa.map_(pa.string(), pa.int64()), lambda _: some(lambda k: (f"k{k}", k))),
        "struct": column(
            pa.struct({"a": pa.string(), "b": pa.list_(pa.bool_())}),
            lambda i: {"a": f"a{i % 3}", "b": some(lambda k: k == 1)},
        ),
    }
)
pq.write_table(table, folder / "arrow.parquet", compression="zstd", store_schema=False)
forms: dict[str, dict[str, Any]] = {
    "none": {},
    "v11": {"file_version": "0.11", "compression": "zlib", "dictionary_key_size_threshold": 1.0},
    "zstd": {"compression": "zstd", "dictionary_key_size_threshold": 1.0},
}
if rows > 1000:
    forms |= {
        "snappy": {"compression": "snappy", "compression_strategy": "compression"},
        "lz4": {"compression": "lz4"},
    }
for name, options in forms.items():
    stripes = {"batch_size": rows * 3 // 5, "stripe_size": 1, "row_index_stride": rows // 6}
    orc.write_table(table, folder / f"arrow.{name}.orc", **stripes, **options)

# Files whose schemas differ, and values that the first type tried cannot hold.
small: dict[str, dict[str, Any]] = {
    "narrow": {"n": [1, 2], "at": pa.array([0, 1], pa.date32()), "s": [{"a": 1}, None]},
    "wide": {"N": [0.5], "at": pa.array([1000], pa.timestamp("ns")), "s": [{"b": "x"}], "e": [7]},
    "misfits": {
        "n": [1, 2**60 + 1],
        "at": pa.array([1000, 1], pa.timestamp("ns")),
        "far": pa.array([0, 3_000_000], pa.date32()),
        "days": pa.array([None, [0, None, 3_000_000]], pa.list_(pa.date32())),
    },
    "no_rows": {"n": pa.array([], pa.int64())},
}
for name, columns in small.items():
    orc.write_table(pa.table(columns), folder / f"{name}.orc")

# Spark marks the types that it stores as integers, and Hive's transactions wrap each row in an event.
marks = {
    "timestamp_ntz": pa.int64(),
    "interval day to second": pa.int64(),
    "interval year to month": pa.int32(),
}
fields = [pa.field(k, t, metadata={"spark.sql.catalyst.type": k}) for k, t in marks.items()]
orc.write_table(pa.table([[-1], [1_500_000], [14]], pa.schema(fields)), folder / "marked.orc")
event = ["operation", "originalTransaction", "bucket", "rowId", "currentTransaction", "row"]
orc.write_table(pa.table({name: [0] for name in event}), folder / "events.orc")

# The deepest type that is allowed, and stripes whose statistics outgrow a small memory.
deep: Any = 1
for _ in range(100):
    deep = [deep]
orc.write_table(pa.table({"x": [deep]}), folder / "deep.orc")
texts = pa.table({"n": range(5), "s": [letter * 1_000_000 for letter in "abcde"]})
orc.write_table(texts, folder / "long_bounds.orc", batch_size=1, stripe_size=1, compression="zstd")
