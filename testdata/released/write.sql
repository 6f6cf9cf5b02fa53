CREATE VIEW t AS FROM (VALUES
  (1, true, 9223372036854775807, 12345678901234567890.12, 0.1e0, 'north', DATE '2026-01-31', TIMESTAMP '2026-01-31 09:30:00.000001', INTERVAL '1 month 2 days 3 seconds', '{"a":1,"b":["x"]}'::JSON),
  (2, false, -5, -0.50, 1.5e300, 'say "hi", é/%=', DATE '0001-01-01', TIMESTAMP '9999-12-31 23:59:59', INTERVAL 90 MINUTE, '{"a":2,"b":[]}'::JSON),
  (3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
  (4, true, 0, 3.00, -2.5e-7, '', DATE '1899-12-31', TIMESTAMP '1969-12-31 00:00:00', INTERVAL 0 DAY, '{"a":null,"b":["=1+1"]}'::JSON),
  (5, true, 7, 1.10, 3e0, '0460', DATE '2024-02-29', TIMESTAMP '2024-02-29 12:00:00', INTERVAL 1 DAY, '{"a":3,"b":["NA"]}'::JSON),
  (6, false, 7, 1.10, 3e0, 'NA', DATE '2024-02-29', TIMESTAMP '2024-02-29 12:00:00', INTERVAL 1 DAY, '{"a":3,"b":null}'::JSON)
) t(id, flag, whole, amount, ratio, note, day, moment, span, nested);
FROM t INTO 'stored/all.csv';
FROM t INTO 'stored/all.tsv.gz';
FROM t INTO 'stored/all.json';
FROM t INTO 'stored/all.jsonl.zst';
FROM t INTO 'stored/all.parquet';
FROM t INTO 'stored/all.xlsx';
SELECT id, -span AS span, CASE WHEN id = 1 THEN nested ELSE '[1]'::JSON END AS mixed, NULL AS nothing FROM t INTO 'stored/odd.parquet' (compression => 'zstd');
SELECT id, note FROM t PARTITION BY note INTO 'stored/by_text/';
SELECT id, flag, moment FROM t WHERE id > 2 PARTITION BY flag, CAST(moment AS DATE) AS day INTO 'stored/by_day/' (format => 'jsonl');
FROM t PARTITION BY HASH(id) PARTITIONS 2 INTO 'stored/by_hash/' (format => 'parquet');
SELECT note, count(*) AS n FROM t GROUP BY note INTO 'stored/pairs/' (format => 'hadoop');
