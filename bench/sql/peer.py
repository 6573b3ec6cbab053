"""Does on Spark SQL what run-queries.mjs does, and takes the same argument."""
import json
import sys
import time

from pyspark.sql import SparkSession

job = json.loads(sys.argv[1])
spark = SparkSession.builder.getOrCreate()
for table in job["tables"]:
    spark.read.parquet(table["path"]).createOrReplaceTempView(table["name"])

for query in job["queries"]:
    for _ in range(job["warmUps"]):
        spark.sql(query["sql"]).collect()
    times = []
    for _ in range(job["runs"]):
        began = time.perf_counter()
        rows = spark.sql(query["sql"]).collect()
        times.append(time.perf_counter() - began)
    print(json.dumps({"name": query["name"], "times": times, "rows": rows}, default=str), flush=True)
