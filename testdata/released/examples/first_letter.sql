-- A word count with a reducer for each letter, and one for everything else.
SELECT tokens(line) AS word, COUNT(*) AS n
FROM read_lines('examples/books/')
GROUP BY word
PARTITION BY first_letter(word) PARTITIONS 27;
