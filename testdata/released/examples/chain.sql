-- Mappers before the shuffle (cut, lower-case) and after the reducer (filter, swap).
SELECT COUNT(*) AS n, lower(tokens(line)) AS word
FROM read_lines('examples/books/')
GROUP BY word
HAVING n > 2
ORDER BY word;
