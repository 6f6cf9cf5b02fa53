-- What a job does when no mapper or reducer is set: each line, after its byte offset.
SELECT pos, line FROM read_lines('examples/books/harbour.txt');
