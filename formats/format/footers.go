package format

import (
	"sync"
	"weak"

	"github.com/mrql/mrql/formats/input"
)

// ListedFile is what a dataset holds of a file whose footer it may not have room for.
type ListedFile struct {
	*input.File
	Rows   int64
	Groups int      // of rows
	Places FieldMap // of its columns in the dataset
}

// Footers holds the decoded footers of a dataset's files, as far as their budget allows.
// Any other is shared while it is in use, and then read again. The zero value is ready.
type Footers[T any] struct {
	once sync.Once
	all  []footer[T]
}

type footer[T any] struct {
	mu    sync.Mutex
	kept  *T
	inUse weak.Pointer[T]
}

// Get returns the footer of one of some files. read also returns about how many bytes it takes.
func (s *Footers[T]) Get(file, files int, budget *input.Budget, read func() (*T, int, error)) (*T, error) {
	s.once.Do(func() { s.all = make([]footer[T], files) })
	f := &s.all[file]
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.kept != nil {
		return f.kept, nil
	} else if inUse := f.inUse.Value(); inUse != nil {
		return inUse, nil
	}
	decoded, size, err := read()
	switch {
	case err != nil:
		return nil, err
	case budget.Keep(size):
		f.kept = decoded
	default:
		f.inUse = weak.Make(decoded)
	}
	return decoded, nil
}

// Charge counts the file in its budget.
func (f *ListedFile) Charge() error { return f.Budget.Charge(80 + 8*len(f.Places.Pairs)) }

// Listed returns some files, or all of a count if that is nil.
func Listed(files []int, count int) []int {
	if files != nil {
		return files
	}
	files = make([]int, count)
	for file := range files {
		files[file] = file
	}
	return files
}

// Spread returns at most some of a count of files, which are evenly spaced.
func Spread(most, count int) []int {
	files := Listed(nil, min(most, count))
	for i := 0; count > most && i < most; i++ {
		files[i] = i * (count - 1) / (most - 1)
	}
	return files
}
