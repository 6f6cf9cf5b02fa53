"""Runs one query of Spark SQL into each of some folders, and prints a line after each."""

import sys

from pyspark.sql import SparkSession

view, query, *folders = sys.argv[1:]
session = SparkSession.builder.getOrCreate()
session.conf.set("spark.sql.shuffle.partitions", session.sparkContext.defaultParallelism)
for folder in folders:
    session.sql(view)
    session.sql(query).write.csv(folder, header=True)
    print("done", flush=True)
session.stop()
