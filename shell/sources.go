package shell

import (
	"slices"
	"strings"

	"github.com/mrql/mrql"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/vector"
)

// A source is an item of a FROM clause. It is found from the tokens alone, since a statement being typed does not parse.
type source struct {
	sql  string
	name string // its alias, or a table's own name
}

func (s *step) isWord(i int) bool {
	return 0 <= i && i < len(s.tokens) && (s.tokens[i].Kind == mrql.NameToken || s.tokens[i].Kind == mrql.KeywordToken)
}

// closing returns the ) of the ( at i, or the number of tokens.
func (s *step) closing(i int) int {
	for depth := 0; i < len(s.tokens); i++ {
		if s.token(i) == "(" {
			depth++
		} else if s.token(i) == ")" {
			if depth--; depth == 0 {
				break
			}
		}
	}
	return i
}

// sources returns the statement's sources, and whether one belongs at the cursor.
// Those of subqueries that the cursor is not in are left out.
func (c *completion) sources() (sources []source, atCursor bool) {
	inFrom := []bool{false} // for each open parenthesis
	for i := 0; i < len(c.tokens); i++ {
		starts := false
		switch word, top := c.word(i), &inFrom[len(inFrom)-1]; word {
		case "(":
			if end := c.closing(i); c.at <= i || c.at > end {
				i = end
			} else {
				inFrom = append(inFrom, false)
			}
		case ")":
			inFrom = inFrom[:max(1, len(inFrom)-1)]
		case "FROM", "JOIN", "DESCRIBE", "SUMMARIZE":
			starts = c.word(i-1) != "DISTINCT" && c.word(i-3) != "EXTRACT"
			*top = *top || starts
		case "UPDATE", "TRUNCATE", "COPY", "TABLE":
			starts = i == 0 || word == "TABLE" && c.word(0) != "CREATE"
		case "PIVOT", "UNPIVOT":
			starts = !*top // else it follows its table
		case ",":
			starts = *top
		case "SELECT", "WHERE", "GROUP", "HAVING", "QUALIFY", "PARTITION", "ORDER", "LIMIT", "INTO":
			starts, *top = c.word(i-1) == "INSERT" || c.word(i-1) == "MERGE", false
		}
		if starts && i+1 == c.at {
			atCursor = true
		} else if found, ok := c.sourceAt(i + 1); starts && ok {
			sources = append(sources, found)
		}
	}
	return sources, atCursor
}

func (c *completion) sourceAt(first int) (found source, ok bool) {
	last := first
	if c.token(first) == "(" {
		last = c.closing(first)
	} else if c.token(first+1) == "(" {
		last = c.closing(first + 1)
	}
	if last >= len(c.tokens) || first <= c.at && c.at <= last {
		return found, false
	}
	found.sql = c.text()[c.tokens[first].Start:c.tokens[last].End]
	switch alias := last + 1; {
	case c.word(alias) == "AS" && c.isWord(alias+1):
		found.name = unquote(c.token(alias + 1))
	case c.isWord(alias) && c.tokens[alias].Kind == mrql.NameToken && alias != c.at:
		found.name = unquote(c.token(alias))
	case c.isWord(first) && first == last:
		found.name = unquote(found.sql)
	}
	return found, true
}

// with returns the names that WITH defines before the cursor, and the SQL that does so.
func (c *completion) with() (names []string, sql string) {
	first := 0
	for first < len(c.tokens) && c.word(first) != "WITH" {
		first++
	}
	for i := first + 1; c.isWord(i); i++ {
		name := unquote(c.token(i))
		if i++; c.token(i) == "(" { // the names of its columns
			i = c.closing(i) + 1
		}
		if c.word(i) != "AS" || c.token(i+1) != "(" {
			break
		}
		if i = c.closing(i + 1); i >= c.at {
			break
		}
		names, sql = append(names, name), c.text()[c.tokens[first].Start:c.tokens[i].End]
		if i++; c.token(i) != "," {
			break
		}
	}
	return names, sql
}

func (c *completion) withNames() []string {
	names, _ := c.with()
	return names
}

// columns returns the columns of the source with a name, or without one those of all.
func (c *completion) columns(sources []source, name string) (all []vector.Column) {
	_, with := c.with()
	for _, s := range sources {
		if name != "" && !strings.EqualFold(s.name, name) && (s.name != "" || !isFileNamed(s.sql, name)) {
			continue
		}
		path := s.sql
		if with != "" {
			s.sql = "(" + with + " SELECT * FROM " + s.sql + ")"
		}
		columns, _ := c.session.Describe(c.ctx, s.sql, arguments(c.parameters, parametersIn(s.sql))...)   // a source that cannot be read offers nothing
		if path[0] == '\'' && len(columns) > 1 && columns[0].Name == "pos" && columns[1].Name == "line" { // a query may also name the columns of a log
			ofLog, _ := c.session.Describe(c.ctx, "read_log("+path+")")
			columns = append(columns, ofLog...)
		}
		all = append(all, columns...)
	}
	return all
}

func namesOf(columns []vector.Column) []string {
	return lists.Map(columns, func(c vector.Column) string { return c.Name })
}

// members returns what may follow the dot before the cursor: the columns of a source, or the fields of a struct.
func (c *completion) members(sources []source) []string {
	var path []string // with an empty step for each subscript
	for i := c.at - 2; ; i -= 2 {
		for ; c.token(i) == "]"; i-- {
			for depth := 1; depth > 0 && i > 0; {
				i--
				depth += map[string]int{"]": 1, "[": -1}[c.token(i)]
			}
			path = append(path, "")
		}
		if path = append(path, unquote(c.token(i))); c.token(i-1) != "." {
			break
		}
	}
	slices.Reverse(path)
	if columns := c.columns(sources, path[0]); columns != nil && path[0] != "" {
		return namesOf(fieldsAt(columns, path[1:]))
	}
	return namesOf(fieldsAt(c.columns(sources, ""), path))
}

func fieldsAt(fields []vector.Column, path []string) []vector.Column {
	for len(path) > 0 {
		i := slices.IndexFunc(fields, func(c vector.Column) bool { return strings.EqualFold(c.Name, path[0]) })
		if i < 0 {
			return nil
		}
		t := fields[i].Type
		for path = path[1:]; len(path) > 0 && path[0] == "" && (t.Kind == vector.List || t.Kind == vector.Map); path = path[1:] {
			if t.Kind == vector.Map {
				t = t.Element().Fields()[1].Type
			} else {
				t = t.Element()
			}
		}
		if t.Kind != vector.Struct {
			return nil
		}
		fields = t.Fields()
	}
	return fields
}

// namesInScope returns the columns of the sources, and the statement's aliases.
func (c *completion) namesInScope(sources []source) []string {
	if tables := c.tableNames(); len(sources) == 0 && len(tables) == 1 { // FROM is typed later, and is likely to name it
		sources = []source{{sql: mrql.QuoteName(tables[0])}}
	}
	names := namesOf(c.columns(sources, ""))
	for i := range c.tokens {
		if c.word(i-1) == "AS" && c.isWord(i) && i != c.at && c.token(i+1) != ")" {
			names = append(names, unquote(c.token(i)))
		}
	}
	for _, s := range sources {
		if s.name != "" && c.typed != "" && len(sources) > 1 {
			names = append(names, s.name)
		}
	}
	return names
}

// isFileNamed reports whether sql is a path whose base name, up to its first dot, is name.
func isFileNamed(sql, name string) bool {
	path := unquote(sql)
	base, _, _ := strings.Cut(path[strings.LastIndexAny(path, `/\`)+1:], ".")
	return strings.EqualFold(base, name)
}
