#!/usr/bin/env bash
# Makes the files that the manual's blocks name, beside a copy of examples/.
# The arguments are a Python with deltalake and fastavro, and one with pyiceberg.
set -euo pipefail

cp -r examples/{sales.csv,access.log,books} .
cp examples/access.mrql report.mrql
echo '2026-03-01T09:12:00Z ERROR Timeout after 3 s' >app.log
echo 'Mar  1 09:12:00 web sshd[41]: Connection closed' >syslog
echo '{"status": 503}' >app.jsonl
echo '{"kind": "view", "account": {"country": "NO"}, "ms": 12}' >events.jsonl
echo '{"data": {"items": [{"id": 1}]}}' >response.json
echo '{"id": 1, "tax": 0.2, "prices": [2.5], "tags": ["new"], "timings": [3], "items": [{"sku": "A", "qty": 3}]}' >orders.jsonl
printf 'Customers\nMarch\nzip;n\n0460;1\n' >export.txt
mkdir -p logs backups warehouse/staff/dt=2026-03-01
printf '1\001clerk\001100\n' >warehouse/staff/dt=2026-03-01/000000_0
tar -czf backups/march.tar.gz --transform 's,^,logs/,' response.json
"$1" -m zipfile -c export.zip sales.csv
cp access.log logs/
gzip <access.log >logs/old.log.gz

mrql -o report.xlsx -e ".title Q1
  FROM (VALUES ('north', 2), ('Total', 2)) t(region, units)"
mrql -e "
  SELECT 1 AS id, '{\"client\": {\"os\": \"linux\"}, \"retry\": 2, \"errors\": [{\"code\": 7}]}' AS payload INTO 'events.csv';
  SELECT line FROM read_lines('access.log') INTO 's3://bucket/logs/2026-03/access.log.gz' (format => 'hadoop');
  FROM read_lines('books/') INTO 'hdfs:///books/en/all.txt'"

"$1" - <<'PYTHON'
import os, deltalake, fastavro, pyarrow
deltalake.write_deltalake("sales", pyarrow.table({"region": ["north"], "amount": [2]}))
for _ in range(12):
    deltalake.write_deltalake("sales", pyarrow.table({"region": ["south"], "amount": [1]}), mode="append")
record = lambda name, field, kind: {"type": "record", "name": name, "fields": [{"name": field, "type": kind}]}
order = record("order", "buyer", record("buyer", "tier", "string"))
order["fields"].append({"name": "items", "type": {"type": "array", "items": record("item", "n", "long")}})
os.mkdir("exports")
with open("exports/a.avro", "wb") as file:
    fastavro.writer(file, order, [{"buyer": {"tier": "gold"}, "items": [{"n": 2}]}])
PYTHON

"$2" - <<'PYTHON'
import os, shutil, pyarrow
from pyiceberg.catalog.sql import SqlCatalog
catalog = SqlCatalog("c", uri="sqlite:///:memory:", warehouse=os.getcwd())
catalog.create_namespace("db")
rows = pyarrow.table({"id": [1]})
table = catalog.create_table("db.orders", rows.schema, location=os.path.abspath("orders"))
table.append(rows)
table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "audit").commit()
shutil.copy(table.metadata_location, "orders/metadata/v7.metadata.json")
PYTHON
