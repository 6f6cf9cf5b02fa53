package operators

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/mrql/mrql/vector"
)

// FieldSpec is Hadoop's choice of fields for a key and a value, such as 0,2:3-.
type FieldSpec struct {
	Text       string
	Separator  string
	Key, Value []int
	ValueFrom  int // the value ends with all fields from this one on; -1 for none
}

// maxSelectedFields keeps a range such as 0-999999999 from filling memory with separators.
const maxSelectedFields = 100_000

// ParseFieldSpec reads keys:values, where each side is a comma list of n, a-b, -b or a-.
func ParseFieldSpec(text, separator string) (*FieldSpec, error) {
	if separator == "" {
		return nil, errors.New("the separator of fields cannot be empty")
	}
	spec := &FieldSpec{Text: text, Separator: separator}
	keys, values, _ := strings.Cut(text, ":")
	var keyFrom int
	var keyErr, valueErr error
	spec.Key, keyFrom, keyErr = parseFieldList(keys)
	spec.Value, spec.ValueFrom, valueErr = parseFieldList(values)
	err := cmp.Or(keyErr, valueErr)
	switch {
	case strings.Contains(values, ":"):
		err = errors.New("it has more than one colon")
	case err == nil && keyFrom >= 0:
		err = errors.New("an open range works only on the value side, after the colon")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the field spec %q: %w", text, err)
	}
	return spec, nil
}

func parseFieldList(list string) (fields []int, from int, _ error) {
	from = -1
	for item := range strings.SplitSeq(list, ",") {
		if item == "" {
			continue
		}
		low, high, isRange := strings.Cut(item, "-")
		if !isRange {
			high = low
		}
		first, lowErr := strconv.ParseUint(cmp.Or(low, "0"), 10, 31)
		last, highErr := strconv.ParseUint(cmp.Or(high, "0"), 10, 31)
		switch {
		case lowErr != nil || highErr != nil:
			return nil, 0, fmt.Errorf("%q is not a field number or a range such as 1-3 or 2-", item)
		case high == "":
			from = int(first)
		case len(fields)+int(last)-int(first) >= maxSelectedFields:
			return nil, 0, fmt.Errorf("it lists more than %d fields", maxSelectedFields)
		default:
			for field := first; field <= last; field++ {
				fields = append(fields, int(field))
			}
		}
	}
	return fields, from, nil
}

// HasKey reports whether the key side lists a field.
func (s *FieldSpec) HasKey() bool { return len(s.Key) > 0 }

// HasValue reports whether the value side lists a field.
func (s *FieldSpec) HasValue() bool { return len(s.Value) > 0 || s.ValueFrom >= 0 }

func (s *FieldSpec) String() string {
	if s.Separator == "\t" {
		return vector.TextValue(s.Text).String()
	}
	return fmt.Sprintf("%s, separator => %s", vector.TextValue(s.Text), vector.TextValue(s.Separator))
}

// fieldSelector applies a FieldSpec to rows of text.
type fieldSelector struct {
	*FieldSpec
	key, value vector.Vector
	record     []byte
	fields     [][]byte
}

// selectFrom sets key and value from the text columns of b, joined by the separator.
func (s *fieldSelector) selectFrom(b *vector.Batch) {
	separator := []byte(s.Separator)
	s.key.Reset(vector.Varchar.Type(), b.Len)
	s.value.Reset(vector.Varchar.Type(), b.Len)
	for row := range b.Len {
		s.record = s.record[:0]
		for i, column := range b.Columns {
			if i > 0 {
				s.record = append(s.record, separator...)
			}
			s.record = column.AppendText(s.record, row)
		}
		s.split(separator)
		s.key.EndText(row, s.appendFields(s.key.Data, s.Key, -1))
		s.value.EndText(row, s.appendFields(s.value.Data, s.Value, s.ValueFrom))
	}
}

// split cuts the record as Java's split does, dropping empty fields at the end.
func (s *fieldSelector) split(separator []byte) {
	s.fields = s.fields[:0]
	for field := range bytes.SplitSeq(s.record, separator) {
		s.fields = append(s.fields, field)
	}
	for n := len(s.fields); len(s.record) > 0 && n > 0 && len(s.fields[n-1]) == 0; n-- {
		s.fields = s.fields[:n-1]
	}
}

func (s *fieldSelector) appendFields(dst []byte, listed []int, from int) []byte {
	start := len(dst)
	for _, field := range listed {
		if field < len(s.fields) {
			dst = append(dst, s.fields[field]...)
		}
		dst = append(dst, s.Separator...)
	}
	for field := from; field >= 0 && field < len(s.fields); field++ {
		dst = append(append(dst, s.fields[field]...), s.Separator...)
	}
	return dst[:max(start, len(dst)-len(s.Separator))]
}
