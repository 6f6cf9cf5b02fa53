package format

import "github.com/mrql/mrql/vector"

// Renumbered returns a scan that has each of its columns from another's, in the place that a function gives.
func Renumbered(scan Scan, place func(column int) int) Scan { return renumberedScan{scan, place} }

type renumberedScan struct {
	Scan
	place func(column int) int
}

func (s renumberedScan) NewReader() Reader {
	return &renumberedReader{Reader: s.Scan.NewReader(), place: s.place}
}

type renumberedReader struct {
	Reader
	place  func(column int) int
	loader vector.Loader
}

func (r *renumberedReader) Read(emit func(int, vector.Loader) error) (int64, error) {
	return r.Reader.Read(func(rows int, loader vector.Loader) error {
		r.loader = loader
		return emit(rows, r)
	})
}

func (r *renumberedReader) Load(column int, rows []int32, scratch *vector.Vector) (*vector.Vector, error) {
	return r.loader.Load(r.place(column), rows, scratch)
}
