package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/internal/lists"
	"github.com/mrql/mrql/internal/values/decimal"
	"github.com/mrql/mrql/vector"
)

var errSampled = errors.New("sampled")

// A question is what a reading of a part is to find out.
type question struct {
	About  string
	Column int
	Path   []string
	Whole  bool
}

func (p part) question(about string, whole bool) question {
	return question{about, p.column, append(lists.Map(p.around, func(c *Column) string { return c.Name }), p.Name), whole}
}

func (t *Table) profile(ctx context.Context, p part, whole bool) error {
	profile, err := remember(t, p.question("profile", whole), func() (infer.Profile, error) { return t.readProfile(ctx, p, whole) })
	if err != nil {
		return err
	}
	if p.Profile = profile; p.around != nil {
		return nil
	}
	if t.Profiles == nil {
		t.Profiles = map[int]infer.Profile{}
	}
	t.Profiles[p.column] = profile
	return nil
}

func (t *Table) readProfile(ctx context.Context, p part, whole bool) (infer.Profile, error) {
	const sampledRows, sampledBytes = 1024, 128 << 10
	var evidence infer.Evidence
	rules, texts := new(infer.Rules), infer.Texts{Vector: new(vector.Vector)}
	var rows, size int
	lines := make([]int64, len(t.Files))
	err := t.eachValues(ctx, p, func(file int, v *vector.Vector) error {
		// The sample must not depend on the size of batches.
		n := 0
		for ; n < v.Len() && (whole || rows < sampledRows && size < sampledBytes); n++ {
			if rows++; !v.IsNull(n) {
				size += len(v.Text(n))
			}
		}
		texts.Vector = v.Slice(0, n)
		evidence.Observe(&texts, rules, file, func(row int) infer.Place {
			return infer.Place{File: file, Offset: lines[file] + int64(row), Line: lines[file] + int64(row) + 1}
		})
		if lines[file] += int64(n); n < v.Len() || !whole && t.Waits() {
			return errSampled
		}
		return nil
	})
	if _, damaged := errors.AsType[*format.DataError](err); err != nil && !errors.Is(err, errSampled) && (whole || !damaged) {
		return infer.Profile{}, err // of a sample's files, the query may never read the damaged one
	}
	profile := evidence.DecideText(rules, err == nil).Profile
	for _, example := range profile.Examples() {
		if example.Path = t.Files[example.File].Path; p.around != nil {
			example.Line = 0 // elements were counted, and not rows
		}
	}
	return profile, nil
}

// eachBatch reads a column, or its text if that has a type, in order and on one goroutine.
func (t *Table) eachBatch(ctx context.Context, text CellText, parts *format.Projection, visit func(file int, v *vector.Vector) error) error {
	options, column := ScanOptions{Used: []int{text.From}, Replay: true, Workers: 1, Warnings: new(Warnings)}, text.From
	options.Projections = map[int]*format.Projection{column: parts}
	if text.Type.Kind == vector.Varchar {
		options.Texts, column = []CellText{text}, len(t.Columns)
	}
	unverified := *t
	unverified.Verified, unverified.follower = nil, nil
	scan, err := unverified.Scan(ctx, options)
	if err != nil {
		return err
	}
	r := scan.NewReader()
	var scratch vector.Vector
	for err == nil {
		if _, ok := r.Next(); !ok {
			break
		}
		_, err = r.Read(func(b *vector.Batch) error {
			v, err := b.Loader.Load(column, nil, &scratch)
			if err != nil {
				return err
			}
			return visit(r.loader.file, v)
		})
	}
	r.Close()
	return errors.Join(err, scan.Close())
}

// SpellingError says that a column may spell one number in two ways, as 250.1 and 250.10.
type SpellingError struct{ reason string }

func (e *SpellingError) Error() string { return e.reason }

// CheckSpellings reads a column of numbers, and fails with a *SpellingError, at its file and line, if one has two spellings.
func (t *Table) CheckSpellings(ctx context.Context, column int) error {
	_, err := remember(t, question{About: "spellings", Column: column}, func() (bool, error) { return true, t.readSpellings(ctx, column) })
	return err
}

func (t *Table) readSpellings(ctx context.Context, column int) error {
	const mostValues = 1 << 18
	c, style := t.Columns[column], decimal.PointStyle
	if c.Style.Point == ',' {
		style = decimal.CommaStyle
	}
	var n decimal.Number
	scales := map[string]int{}
	return t.eachBatch(ctx, t.TextOf(column), nil, func(_ int, texts *vector.Vector) error {
		for i := range texts.Spans {
			if texts.IsNull(i) || !n.Scan(texts.Text(i), style) || n.Float {
				continue
			}
			value := n.Plain
			if n.Scale > 0 {
				value = bytes.TrimSuffix(bytes.TrimRight(value, "0"), []byte("."))
			}
			reason := ""
			switch scale, seen := scales[string(value)]; {
			case seen && scale != n.Scale:
				x, _ := decimal.ParseRounded(value, scale)
				reason = "is the same number as " + format.Quote(string(x.Append(nil, scale))) + " above it"
			case len(scales) == mostValues:
				reason = "is among too many numbers, with and without zeros at their ends, to rule out two spellings of one"
			case !seen:
				scales[string(value)] = n.Scale
			}
			if reason != "" {
				return &vector.RowError{Row: i, Err: &SpellingError{fmt.Sprintf("%s %s", format.Quote(string(texts.Text(i))), reason)}}
			}
		}
		return nil
	})
}
