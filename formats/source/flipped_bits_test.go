package source

import (
	"bytes"
	"errors"
	"testing"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/sink"
	"github.com/mrql/mrql/internal/testing/testenv"
	"github.com/mrql/mrql/internal/testing/vectortest"
	"github.com/mrql/mrql/vector"
)

// Avro without compression, and a SequenceFile without it or in Snappy or LZ4, have no place for a checksum of their rows.
func TestAFlippedBitChangesNoAnswer(t *testing.T) {
	numbers, texts := vector.New(vector.DecimalType(2), 9), vector.New(vector.Blob.Type(), 9)
	for i := range numbers.Ints {
		numbers.Ints[i] = int64(i * i % 7 * 1001)
		texts.SetText(i, bytes.Repeat([]byte("ab"), i%4))
	}
	lists := vector.NestedValue(vector.ListType(vector.BigInt.Type()), vector.IntValue(3), vector.IntValue(4)).Repeat(9)
	flags := vector.BoolValue(true).Repeat(9)
	lists.SetNull(2)
	flags.SetNull(5)
	for name, compressions := range map[string][]string{
		"parquet": {"snappy", "none", "zstd"}, "avro": {"deflate", "snappy", "zstd"}, "sequence": {"deflate", "gzip", "zstd"},
	} {
		rows := vectortest.Batch(numbers, texts, lists, flags)
		if name == "sequence" {
			rows = vectortest.Batch(numbers, texts)
		}
		var columns []vector.Column
		for i, v := range rows.Columns {
			columns = append(columns, vector.Column{Name: format.PositionalName(i), Type: v.Type})
		}
		for _, compression := range compressions {
			var file bytes.Buffer
			table, err := sink.Format{Name: name, Compression: compression}.NewTable(&file, columns, format.TableOptions{})
			if err == nil {
				err = errors.Join(table.Write(rows), table.Close())
			}
			want, readErr := answerOf(t, name, file.Bytes())
			if err != nil || readErr != nil {
				t.Fatal(err, readErr)
			}
			step := testenv.Pick(499, 5)
			for bit, data := 0, file.Bytes(); bit < 8*len(data); bit += step {
				data[bit/8] ^= 1 << (bit % 8)
				if got, err := answerOf(t, name, data); err == nil && got != want {
					t.Errorf("%s in %s, with bit %d of byte %d flipped, gives %q and not %q", name, compression, bit%8, bit/8, got, want)
				}
				data[bit/8] ^= 1 << (bit % 8)
			}
		}
	}
}

// answerOf returns the columns and the rows of a file.
func answerOf(t *testing.T, name string, data []byte) (answer string, _ error) {
	table, err := Open(t.Context(), Request{Reader: "read_" + name, Paths: []string{"-"}}, Env{Stdin: NewStream(bytes.NewReader(data), "")})
	if err != nil {
		return "", err
	}
	defer func() { _ = table.Close() }()
	scan, err := table.Scan(t.Context(), ScanOptions{})
	if err != nil {
		return "", err
	}
	for _, c := range table.Columns {
		answer += c.Name + " " + c.Type.String() + "\n"
	}
	r := scan.NewReader()
	defer r.Close()
	for _, ok := r.Next(); ok && err == nil; _, ok = r.Next() {
		_, err = r.Read(func(b *vector.Batch) error {
			for column := range b.Columns {
				if _, err := b.Load(column, nil, new(vector.Vector)); err != nil {
					return err
				}
			}
			for row := range b.Len {
				answer += string(b.AppendRow(nil, row))
			}
			return nil
		})
	}
	return answer, err
}
