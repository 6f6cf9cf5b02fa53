-- Hadoop's Grep: count the matches of a pattern, the commonest first.
SELECT COUNT(*) AS n, matches(line, '[a-z]+ing') AS word
FROM read_lines('examples/books/')
GROUP BY word
ORDER BY n DESC;
