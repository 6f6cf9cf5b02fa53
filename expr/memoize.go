package expr

import (
	"slices"
	"strings"

	"github.com/mrql/mrql/internal/kernels/hashtable"
	"github.com/mrql/mrql/vector"
)

const (
	// A memo of hashed values must stay within the CPU cache, or it would cost more than it saves.
	maxMemoValues = 1 << 13
	maxMemoBytes  = 1 << 20
	usesPerValue  = 4 // the fewest at which it saves time

	// A dictionary's codes need no hash, so they pay sooner.
	maxMemoCodes     = 1 << 17
	maxMemoCodeBytes = 4 << 20
	usesPerCode      = 2
	// A column that came without codes is not loaded to look for them during this many batches.
	batchesBetweenLooks = 63

	// Thousands of terms or columns must not each have a memo.
	maxMemos       = 8
	maxMemoColumns = 64
)

// costlyOnText lists the functions that take longer than a lookup of their argument.
var costlyOnText = strings.Fields(`regexp_matches regexp_full_match regexp_extract regexp_replace strptime try_strptime
	ilike upper lower replace translate levenshtein url_decode md5 sha1 sha256`)

// cheapOnNumbers lists the functions that take less time than a lookup of a code.
var cheapOnNumbers = strings.Fields(`+ - * = <> < <= > >=`)

// maxMemoDepth keeps a long chain from being searched whole for each of its links.
const maxMemoDepth = 64

func (e *Expr) isDeeper(levels int) bool {
	return levels == 0 || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.isDeeper(levels - 1) })
}

// memoColumn returns the one column that e depends on, if e takes longer than a lookup of the column's code.
// hashes says that it takes longer than a lookup of the value too, which is a date or text and so may well repeat.
func (e *Expr) memoColumn() (column *Expr, hashes bool) {
	if e.isDeeper(maxMemoDepth) {
		return nil, false
	}
	var works, onTime, onText bool
	unfit := e.Contains(func(e *Expr) bool {
		switch e.Op {
		case Column:
			if column == nil {
				column = e
			}
			return e.Column != column.Column || e.Type.Kind.IsNested()
		case Call:
			works = works || !slices.Contains(cheapOnNumbers, e.Name) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Type.Kind.HasBytes() })
			onTime = onTime || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Type.Kind.IsTimestamp() })
			onText = onText || slices.Contains(costlyOnText, e.Name)
		case Cast:
			works = works || e.Type.Kind.HasBytes() || e.Args[0].Type.Kind.HasBytes()
		default:
			works = works || e.Op != Constant
		}
		return e.UDF != nil // a UDF may give another result each time
	})
	if unfit || column == nil || !works {
		return nil, false
	}
	return column, column.Type.Kind == vector.Date && onTime || column.Type.Kind == vector.Varchar && onText
}

// memo evaluates an expression once for each value of its column, for as long as values repeat.
// It knows a value by its code in the column's dictionary, or else by its number in a hash table.
// Only values that a row has are evaluated, so it raises no error that the rows would not.
type memo struct {
	column, evaluate Evaluator
	out              *vector.Vector

	dictionary uint64 // whose codes the results are for; 0 for the numbers of values
	results    vector.Vector
	known      []bool
	encoding   vector.DictionaryEncoding // of out
	rest       int                       // batches until the next look for codes

	hashes bool
	values hashtable.Table
	uses   int

	key                      [1]*vector.Vector
	numbers, fresh, composed []int32
}

func (c *compiler) memoize(e, column *Expr, hashes bool) Evaluator {
	c.memoizing, c.memos = true, c.memos+1
	defer func() { c.memoizing = false }()
	m := &memo{out: &c.take().out, column: c.compile(column), evaluate: c.compileMeasured(e), hashes: hashes}
	return m.eval
}

func (m *memo) eval(b *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
	if m.rest > 0 || count(b, rows) == 0 {
		m.rest = max(m.rest-1, 0)
		return m.evaluate(b, rows)
	}
	if m.key[0], err = m.column(b, rows); err != nil {
		return m.evaluate(b, rows) // which may not need every row
	}
	if e := m.key[0].DictionaryEncoding; e != nil && e.Size <= maxMemoCodes && int64(e.Size)*usesPerCode <= e.Rows {
		return m.byCode(b, rows, e)
	}
	if m.dictionary != 0 || m.values.Len() > maxMemoValues || m.values.Size()+m.results.Size() > maxMemoBytes {
		m.hashes = m.hashes && m.uses >= usesPerValue*m.values.Len()
		m.forget()
	}
	if !m.hashes || len(b.Columns) > maxMemoColumns {
		m.rest = batchesBetweenLooks
		return m.evaluate(b, rows)
	}
	groups := m.values.Insert(m.key[:], m.key[0].Len())
	m.numbers, m.uses = vector.Resize(m.numbers, len(groups)), m.uses+len(groups)
	for i, group := range groups {
		m.numbers[i] = int32(group)
	}
	return m.lookUp(b, rows, m.numbers, m.values.Len())
}

// byCode gives the result the column's codes, since equal arguments have equal results.
func (m *memo) byCode(b *vector.Batch, rows []int32, e *vector.DictionaryEncoding) (*vector.Vector, error) {
	if m.dictionary != e.Dictionary || m.results.Size() > maxMemoCodeBytes {
		m.forget()
		m.dictionary, m.encoding.Dictionary = e.Dictionary, vector.NewDictionary()
	}
	m.encoding.Size, m.encoding.Rows, m.encoding.Codes = e.Size, e.Rows, e.Codes
	out, err := m.lookUp(b, rows, e.Codes, e.Size)
	if err == nil {
		out.DictionaryEncoding = &m.encoding
	}
	return out, err
}

// lookUp returns the result for each row's code, which is below size.
func (m *memo) lookUp(b *vector.Batch, rows, codes []int32, size int) (*vector.Vector, error) {
	m.known = vector.Extend(m.known, size)
	if m.fresh = markFresh(vector.Resize(m.fresh, len(codes)), m.known, codes); len(m.fresh) > 0 {
		v, err := m.evaluate(b, vector.Compose(&m.composed, rows, m.fresh))
		if err != nil {
			m.forget()
			return nil, err
		}
		if m.results.Len() == 0 {
			m.results.Reset(v.Type, 0)
		}
		m.results.Lengthen(size, false)
		m.results.Scatter(vector.Compose(&m.composed, codes, m.fresh), v)
	}
	m.out.Gather(&m.results, codes)
	return m.out, nil
}

// markFresh lists the first row of each code that is not known, and makes it known.
//
//go:noinline
func markFresh(rows []int32, known []bool, codes []int32) []int32 {
	first := slices.IndexFunc(codes, func(code int32) bool { return !known[code] })
	n := 0
	for row := first; uint(row) < uint(len(codes)); row++ {
		seen := &known[codes[row]]
		rows[n] = int32(row)
		n += int(vector.Bit(!*seen))
		*seen = true
	}
	return rows[:n]
}

func (m *memo) forget() {
	m.results.Reset(m.results.Type, 0)
	m.dictionary, m.known, m.values, m.uses = 0, m.known[:0], hashtable.Table{}, 0
}
