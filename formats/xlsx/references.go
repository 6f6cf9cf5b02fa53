package xlsx

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/mrql/mrql/formats/format"
)

// The size of a sheet.
const (
	maxRows    = 1 << 20
	maxColumns = 1 << 14
)

// cellRange is a rectangle of cells. It counts from 0, and Bottom and Right lie beyond it.
type cellRange struct{ Top, Left, Bottom, Right int }

// parseRange reads a range such as A1:C4, or the name of one cell.
func parseRange(text string) (r cellRange, err error) {
	first, last, _ := strings.Cut(text, ":")
	if r.Left, r.Top, err = parseCellName(first); err == nil {
		r.Right, r.Bottom, err = parseCellName(cmp.Or(last, first))
	}
	if err != nil || r.Top < 1 || r.Top > r.Bottom || r.Left > r.Right || r.Bottom > maxRows || r.Right > maxColumns {
		return r, damaged(fmt.Errorf("%s is not a range of cells", format.Quote(text)))
	}
	return cellRange{r.Top - 1, r.Left - 1, r.Bottom, r.Right}, nil
}

// parseCellName returns the place of a cell such as B3 or $B$3.
func parseCellName(name string) (column, row int, err error) {
	rest := strings.ToUpper(strings.ReplaceAll(name, "$", ""))
	for ; rest != "" && rest[0] >= 'A' && rest[0] <= 'Z' && column <= maxColumns; rest = rest[1:] {
		column = 26*column + int(rest[0]-'A') + 1
	}
	if row, err = strconv.Atoi(rest); err != nil || column == 0 {
		return 0, 0, fmt.Errorf("%s is not the name of a cell", format.Quote(name))
	}
	return column, row, nil
}

// columnLetters returns A for 1, and AA for 27.
func columnLetters(column int) (letters string) {
	for ; column > 0; column = (column - 1) / 26 {
		letters = string(rune('A'+(column-1)%26)) + letters
	}
	return letters
}

func (r cellRange) holds(row, column int) bool {
	return r.Top <= row && row < r.Bottom && r.Left <= column && column < r.Right
}

// between returns the part of a range that lies in some rows.
func (r cellRange) between(from, to int) cellRange {
	r.Top, r.Bottom = max(r.Top, from), min(r.Bottom, to)
	return r
}
