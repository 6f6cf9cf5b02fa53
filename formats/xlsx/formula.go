package xlsx

import (
	"bytes"
	"fmt"
	"iter"
	"slices"

	"github.com/mrql/mrql/formats/format"
)

// formula is what a spreadsheet calculates a cell from. It has its text only if that is needed.
type formula struct {
	cell
	last int // of the columns that it fills
}

func (c *storedCell) lacksValue() bool {
	return len(c.value) == 0 && (!c.hasValue || c.kind != textCell && c.kind != inlineCell)
}

func (c *storedCell) asFormula() formula {
	f := formula{cell{column: c.column - 1}, c.column - 1}
	f.traits = isFormula | isUnsaved.when(c.lacksValue()) | isZero.when(string(c.value) == "0" && c.kind != booleanCell && c.kind != sharedCell)
	var fills cellRange
	if c.fills != "" {
		if parsed, err := parseRange(c.fills); err == nil {
			fills = parsed
		}
	}
	if c.isArray {
		f.last = max(f.last, fills.Right-1)
	}
	r, _, ok := summedRange(c.formula)
	f.traits |= isSum.when(ok && fills.Bottom <= c.row && r.Left == f.column && r.Right == f.column+1 && !r.holds(c.row-1, f.column))
	if f.traits != isFormula {
		const longest = 400 // a message shows less
		f.text = c.formula[:min(len(c.formula), longest)]
	}
	return f
}

// summedRange returns the range of a formula such as SUM(B2:B9) or SUBTOTAL(9,B2:B9).
func summedRange(text []byte) (_ cellRange, isSubtotal, ok bool) {
	text, _ = cutPrefix(text, "+")
	if text, isSubtotal = cutPrefix(text, "SUBTOTAL("); isSubtotal {
		_, text, _ = cutNumber(text)
		text, ok = cutPrefix(text, ",")
		text, _ = cutPrefix(text, " ")
	} else {
		text, ok = cutPrefix(text, "SUM(")
	}
	if !ok || !bytes.HasSuffix(text, []byte(")")) || bytes.ContainsAny(text, ",!(+-") {
		return cellRange{}, false, false
	}
	r, err := parseRange(string(text[:len(text)-1]))
	return r, isSubtotal, err == nil
}

// uncalculated returns the columns that have a formula without a true value in some rows.
// Programs that cannot calculate save no value, or else 0 for every formula.
func (s *sheet) uncalculated(rows iter.Seq[*row], trustZeros bool) map[int]string {
	const advice = "open the workbook in a spreadsheet, recalculate and save it"
	doubted := isUnsaved | isZero.when(s.recalculates && !trustZeros)
	if !s.formulas.has(doubted) {
		return nil
	}
	faults, seen := map[int]string{}, make([]traits, maxColumns) // in which isNumber stands for a true value
	for r := range rows {
		for _, f := range r.formulas {
			for column := f.column; column <= f.last; column++ {
				describe := func() string {
					return fmt.Sprintf("the formula %s in cell %s%d", format.Quote("="+string(f.text)), columnLetters(column+1), r.number+1)
				}
				switch before := seen[column]; {
				case before.has(isUnsaved):
				case f.has(isUnsaved):
					faults[column] = describe() + " has no saved value; " + advice
				case !f.has(doubted):
					seen[column] |= isNumber
					delete(faults, column)
				case before == 0:
					faults[column] = describe() + " is saved as 0, like every other in its column, by a program that does not calculate; " + advice + ", or give trust_zeros => true"
				}
				seen[column] |= f.traits
			}
		}
	}
	return faults
}

// totalRows returns the rows in which a formula adds up other rows of its own column, and no number was typed.
func (s *sheet) totalRows() (rows []int) {
	if !s.formulas.has(isSum) {
		return nil
	}
	var sums []int
	for r := range s.rows(0, maxRows) {
		calculated, hasSum := 0, false
		for _, f := range r.formulas {
			for place, _ := r.find(f.column); place < len(r.cells) && r.cells[place].column <= f.last; place++ {
				if r.cells[place].isValue() {
					calculated++
				}
			}
			if !f.has(isSum) {
				continue
			}
			summed, isSubtotal, _ := summedRange(f.text)
			if hasSum = true; isSubtotal {
				continue
			}
			// Sums of sums are a series, whose terms are rows like any other.
			if i, _ := slices.BinarySearch(sums, summed.Top); i < len(sums) && sums[i] < summed.Bottom {
				return nil
			}
			if len(sums) == 0 || sums[len(sums)-1] != r.number {
				sums = append(sums, r.number)
			}
		}
		if hasSum && r.number < len(s.filled) && r.countValues() <= calculated {
			rows = append(rows, r.number)
		}
	}
	return rows
}
