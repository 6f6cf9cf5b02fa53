"""Writes the Parquet fixtures. Run it in this folder, with pyarrow 25."""
import datetime as dt
import decimal
import random
import uuid

import pyarrow as pa
import pyarrow.parquet as pq

D = decimal.Decimal
decimal.getcontext().prec = 80


def write(name, columns, **options):
    pq.write_table(pa.table(columns), name + ".parquet", store_schema=False, **options)


def ends(low, high, type):
    return pa.array([low, None, high], type)


moments = ends(dt.datetime(1969, 12, 31, 23, 59, 59, 999000), dt.datetime(2026, 1, 31, 9, 30), pa.timestamp("us"))
decimals = {
    "d9": ends(D("-9999999.99"), D("0.05"), pa.decimal128(9, 2)),
    "d18": ends(D("-99999999999999.9999"), D("1.5"), pa.decimal128(18, 4)),
    "d38": ends(D("-" + "9" * 28 + "." + "9" * 10), D("12345678901234567890.5"), pa.decimal128(38, 10)),
}
write("types", {
    "flag": ends(False, True, pa.bool_()),
    **{f"i{n}": ends(-2 ** (n - 1), 2 ** (n - 1) - 1, pa.type_for_alias(f"int{n}")) for n in (8, 16, 32, 64)},
    **{f"u{n}": ends(1, 2 ** n - 1, pa.type_for_alias(f"uint{n}")) for n in (8, 16, 32, 64)},
    "f16": ends(-2.0 ** -14, 65504.0, pa.float16()),
    "f32": ends(-0.25, 0.1, pa.float32()),
    "f64": ends(float("-inf"), float("nan"), pa.float64()),
    **decimals,
    "d50": ends(D("-1.5"), D("2"), pa.decimal256(50, 1)),
    "day": ends(dt.date(1, 1, 1), dt.date(9999, 12, 31), pa.date32()),
    "time_ms": ends(dt.time(0, 0, 0, 1000), dt.time(23, 59, 59), pa.time32("ms")),
    "time_ns": ends(1, 86399_000_000_000, pa.time64("ns")),
    **{"ts_" + unit: moments.cast(pa.timestamp(unit)) for unit in ("ms", "us", "ns")},
    "ts_zone": moments.cast(pa.timestamp("us", "Asia/Tokyo")),
    "text": ends("", "Zürich", pa.string()),
    "category": ends("a", "b", pa.string()).dictionary_encode(),
    "bytes": ends(b"plain", b"\xff\x00\\", pa.binary()),
    "fixed": ends(b"ab", b"\x01\x02", pa.binary(2)),
    "uuid": ends(uuid.UUID(int=0).bytes, uuid.UUID("123e4567-e89b-12d3-a456-426614174000").bytes, pa.uuid()),
    "json": ends('{"a": 1}', '{"a": 2.5}', pa.json_()),
    "nothing": pa.nulls(3),
})
write("integer_decimals", decimals, store_decimal_as_integer=True)

nested = {
    "tags": pa.array([["a", None], None, [], ['say "hi"']], pa.list_(pa.string())),
    "grid": pa.array([[[1, 2], [], None, [3]], [], None, [[None]]], pa.list_(pa.list_(pa.int32()))),
    "who": pa.array(
        [{"id": 1, "born": dt.date(2000, 2, 29), "pets": [{"kg": D("1.50")}, None]}, None, {}, {"id": 4, "pets": []}],
        pa.struct([("id", pa.int64()), ("born", pa.date32()), ("pets", pa.list_(pa.struct([("kg", pa.decimal128(5, 2))])))])),
    "scores": pa.array([[(1, 0.5), (2, float("nan"))], [], None, [(3, None)]], pa.map_(pa.int32(), pa.float64())),
}
write("nested", nested)
write("spark", {**nested, "at": pa.concat_arrays([moments, pa.array([dt.datetime(1, 1, 1)])])},
      flavor="spark", use_compliant_nested_type=False, version="1.0")

write("misfits", {
    "id": [1, 2, 3],
    "nanos": pa.array([0, 1000, 1_000_000_001], pa.timestamp("ns")),
    "far": pa.array([0, 1, 3_000_000], pa.date32()),
    "long": pa.array([D(1), D(2), D("-" + "1" * 45)], pa.decimal256(50, 2)),
    "inside": pa.array([{"at": 0}, None, {"at": 1}], pa.struct([("at", pa.timestamp("ns"))])),
})

# The same rows in every encoding. The tests compute them again.
N = 300
rows = {
    "n": pa.array([None if i % 7 == 3 else i * i * (-1) ** i for i in range(N)], pa.int32()),
    "big": pa.array([(i * 0x9E3779B97F4A7C15 + 2 ** 63) % 2 ** 64 - 2 ** 63 for i in range(N)], pa.int64()),
    "x": pa.array([None if 100 <= i < 200 else i / 4 for i in range(N)], pa.float64()),
    "word": pa.array([None if i % 11 == 0 else f"word{i // 3}" for i in range(N)]),
    "price": pa.array([D(i - 150) / 100 for i in range(N)], pa.decimal128(20, 2)),
    "even": pa.array([None if i % 5 == 0 else i % 2 == 0 for i in range(N)]),
    "some": pa.array([list(range(i % 4)) for i in range(N)], pa.list_(pa.int64())),
}
small = dict(data_page_size=64, write_batch_size=70, row_group_size=170)
for codec in ("none", "snappy", "gzip", "brotli", "zstd", "lz4"):
    write("rows_" + codec, rows, compression=codec, **small)
write("rows_v2", rows, data_page_version="2.0", write_page_checksum=True, dictionary_pagesize_limit=100, **small)
write("rows_plain", rows, use_dictionary=False, compression="none", **small)
write("rows_delta", rows, use_dictionary=False, compression="none", data_page_version="2.0", row_group_size=170, column_encoding={
    "n": "DELTA_BINARY_PACKED", "big": "DELTA_BINARY_PACKED", "word": "DELTA_BYTE_ARRAY", "price": "DELTA_BYTE_ARRAY", "even": "RLE"})
write("rows_split", rows, use_dictionary=False, compression="none", **small, column_encoding={
    **dict.fromkeys(("n", "big", "x", "price"), "BYTE_STREAM_SPLIT"), "word": "DELTA_LENGTH_BYTE_ARRAY"})

# Row groups of two rows, for skipping.
write("groups", {
    "n": [1, 2, 3, None, None, None],
    "u": pa.array([1, 2 ** 63, 2 ** 64 - 1, 2 ** 64 - 1, 0, 0], pa.uint64()),
    "x": [1.0, float("nan"), -0.0, 0.0, 5.0, 6.0],
    "s": ["a", "é", "", "b", "x", "y"],
    "d": pa.array([D(-2), D(1), D(2), D(3), D(4), D(5)], pa.decimal128(20, 2)),
    "day": pa.array(range(6), pa.date32()),
    "flag": [True, True, False, False, True, False],
}, row_group_size=2)

# Types that only the metadata states.
pandas = '{"columns": [{"field_name": "month", "numpy_type": "period[M]"}, {"field_name": "delta", "numpy_type": "timedelta64[ns]"}]}'
pq.write_table(pa.table({
    "n": [1, 2],
    **{unit: pa.array([-90, 360000], pa.duration(unit)) for unit in ("s", "ms", "us", "ns")},
    "laps": pa.array([[("a", {"n": 1, "took": [5]})], None], pa.map_(pa.string(), pa.struct({"n": pa.int64(), "took": pa.list_(pa.duration("s"))}))),
    "delta": pa.array([1, 36 * 3600 * 10 ** 6]).cast(pa.time64("us")),
    "month": [648, 649],
}, metadata={"pandas": pandas}), "arrow_types.parquet")

# A page index, a Bloom filter and a dictionary, each of which can rule out rows.
draw = random.Random(7)
write("indexes", {
    "sorted": [None if i // 100 == 2 else i // 2 for i in range(600)],
    "bloomed": pa.array([draw.randrange(-500_000, 500_000) for _ in range(600)], pa.int32()),
    "coded": [str(draw.randrange(1000)) for _ in range(600)],
    "list": [[0] * (i % 3) for i in range(600)],
}, row_group_size=300, max_rows_per_page=32, write_page_index=True, use_dictionary=["coded"],
    bloom_filter_options={"bloomed": {"ndv": 300, "fpp": 0.01}})
