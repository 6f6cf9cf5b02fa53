-- Hadoop's WordCount.
SELECT tokens(line) AS word, COUNT(*) AS n
FROM read_lines('examples/books/')
GROUP BY word
PARTITION BY HASH(word) PARTITIONS 2;
