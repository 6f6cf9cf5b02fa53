-- The highest price of each product: field 0 is the key, and field 1 the value.
SELECT key AS product, MAX(value::BIGINT) AS cents
FROM read_fields('examples/prices.tsv', '0:1')
GROUP BY product;
