"""Writes the fixtures that come from Spark. Run it in this folder, with pyspark."""
import glob
import shutil
import tempfile

from pyspark.sql import SparkSession

spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").config("spark.sql.session.timeZone", "UTC").getOrCreate()
ROWS = """SELECT * FROM VALUES
    (1, TIMESTAMP '1969-12-31 23:59:59.999999', CAST(-1.5 AS DECIMAL(5,2)), CAST(7 AS DECIMAL(30,3)), array('a', NULL),
     array(array(1, 2), array()), array(named_struct('k', 1)), map('x', array(1))),
    (2, NULL, NULL, NULL, NULL, array(), array(named_struct('k', 2), named_struct('k', 3)), map())
    AS t(id, at, small, large, tags, grid, items, lookup)"""
for name, legacy, codec, version in ("spark_default", False, "snappy", "v1"), ("spark_legacy", True, "lz4", "v1"), ("spark_v2", False, "zstd", "v2"):
    spark.conf.set("spark.sql.parquet.writeLegacyFormat", legacy)
    with tempfile.TemporaryDirectory() as folder:
        spark.sql(ROWS).coalesce(1).write.option("parquet.writer.version", version).parquet(folder, mode="overwrite", compression=codec)
        shutil.copy(glob.glob(folder + "/*.parquet")[0], name + ".parquet")
