package xlsx

import (
	"bytes"
	"context"
	"slices"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/infer"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/vector"
)

// table says which cells of one workbook are data. Rows and columns are the sheet's, from 0.
type table struct {
	File        *input.File
	Number      int // among the dataset's files
	Part        string
	Area        cellRange
	From, To    int
	Skipped     []int // in order
	KeepsEmpty  bool  // a row without values is a row of NULLs
	FillsMerged bool
	Trims       bool

	Places []int // of the table's own columns
	Fields format.FieldMap
	Faults map[int]string // why some places cannot be used

	blocks   []block `codec:"-"`
	isLoaded bool    `codec:"-"` // false on a cluster's worker, until it has read the file
}

// place returns where the sheet has a column of the dataset, or -1.
func (t *table) place(column int) int {
	if field := t.Fields.Field(column); field >= 0 {
		return t.Places[field]
	}
	return -1
}

func (t *table) skip(rows []int) {
	t.Skipped = append(t.Skipped, rows...)
	slices.Sort(t.Skipped)
}

func (t *table) skips(row int) bool {
	_, found := slices.BinarySearch(t.Skipped, row)
	return found
}

func (t *table) keeps(r *row) bool { return (len(r.cells) > 0 || t.KeepsEmpty) && !t.skips(r.number) }

// load reads the table's cells into a store.
func (t *table) load(ctx context.Context, store *store) error {
	s, err := readSheet(ctx, t.File, store, t.Trims, func(*workbook) (*sheet, error) { return &sheet{part: t.Part}, nil })
	if err != nil {
		return err
	}
	s.area = t.Area
	return t.take(s, store)
}

// take takes over the cells of the table's sheet.
func (t *table) take(s *sheet, store *store) (err error) {
	t.blocks, err = s.fillMerged(t, store)
	t.isLoaded = err == nil
	return err
}

// A batch is some rows of a table, with the cells of each column chained, so that empty ones cost nothing.
type batch struct {
	numbers []int // of the rows
	cells   []chainedCell
	chains  []chain // by place
	places  []int   // that have cells

	reader rowReader
}

type chainedCell struct {
	text      []byte
	row, next int32 // next is 0 for none
	traits
}

type chain struct{ first, last int32 }

func (b *batch) clear() {
	for _, place := range b.places {
		b.chains[place] = chain{}
	}
	b.numbers, b.cells, b.places = b.numbers[:0], append(b.cells[:0], chainedCell{}), b.places[:0]
}

func (b *batch) add(r *row) {
	if n := len(r.cells); n > 0 && r.cells[n-1].column >= len(b.chains) {
		b.chains = vector.Extend(b.chains, r.cells[n-1].column+1)
	}
	for _, c := range r.cells {
		chain, at := &b.chains[c.column], int32(len(b.cells))
		if chain.first == 0 {
			chain.first, b.places = at, append(b.places, c.column)
		} else {
			b.cells[chain.last].next = at
		}
		chain.last, b.cells = at, append(b.cells, chainedCell{text: c.text, row: int32(len(b.numbers)), traits: c.traits})
	}
	b.numbers = append(b.numbers, r.number)
}

// chainAt is empty for the place -1.
func (b *batch) chainAt(place int) chain {
	if place < 0 || place >= len(b.chains) {
		return chain{}
	}
	return b.chains[place]
}

// read fills the batch with the rows from one block up to the next, some at a time, and calls emit for each.
func (b *batch) read(t *table, number, size int, emit func() error) (err error) {
	area := t.Area.between(t.From, t.To)
	if number > 0 {
		area.Top = max(area.Top, t.blocks[number].first)
	}
	if number+1 < len(t.blocks) {
		area.Bottom = min(area.Bottom, t.blocks[number+1].first)
	}
	add := func(r *row) {
		if t.keeps(r) {
			b.add(r)
		}
		if len(b.numbers) == size {
			err = emit()
			b.clear()
		}
	}
	empty := row{number: area.Top}
	addEmpty := func(to int) {
		for ; t.KeepsEmpty && empty.number < to && err == nil; empty.number++ {
			add(&empty)
		}
	}
	b.clear()
	for err = b.reader.open(t.blocks[number], area); err == nil && b.reader.next(); {
		r := &b.reader.row
		if addEmpty(r.number); err == nil {
			add(r)
		}
		empty.number = r.number + 1
	}
	if addEmpty(area.Bottom); err != nil || len(b.numbers) == 0 {
		return err
	}
	return emit()
}

// texts sets t to some cells, by their numbers in the batch. The number 0 is an empty cell.
func (b *batch) texts(t *infer.Texts, cells []int32, trim bool) {
	t.Reset(vector.Varchar.Type(), len(cells))
	for i, number := range cells {
		text := b.cells[number].text
		if trim && len(text) > 0 && (text[0]-'!' > '~'-'!' || text[len(text)-1]-'!' > '~'-'!') {
			text = bytes.TrimSpace(text)
		}
		if len(text) == 0 {
			t.SetNull(i)
		} else {
			t.SetText(i, text)
		}
	}
	t.Data = slices.Grow(t.Data, infer.Spare)
}
