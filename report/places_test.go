package report

import (
	"math"
	"slices"
	"testing"

	"github.com/mrql/mrql/vector"
)

func exact(unscaled int64, scale int) vector.Value {
	return vector.Value{Type: vector.DecimalType(scale), Int: unscaled, High: unscaled >> 63}
}

func TestNumbersHaveThePlacesThatTheyNeed(t *testing.T) {
	s := sheetOf("median;fine;money;rounded;mean",
		row(exact(106400000, 7), exact(112500, 5), exact(500, 2), 2.5, 10.64),
		row(exact(-1000000000, 7), exact(0, 5), exact(1000, 2), 10.25, 1.0/3),
		row(nil, exact(300000, 5), exact(0, 2), 1e30, math.NaN()))
	expect(t, draw(t, "markdown", Style{}, s), `
|  median |  fine | money | rounded |                mean |
| ------: | ----: | ----: | ------: | ------------------: |
|   10.64 | 1.125 |  5.00 |    2.50 | 10.64               |
| -100.00 | 0.000 | 10.00 |   10.25 |  0.3333333333333333 |
|  *NULL* | 3.000 |  0.00 |   1e+30 |                 nan |
`)
	expectParts(t, draw(t, "table", Style{}, s), " 10.64 │", " -100.00 │", " 2.50 │ 10.64               │")
	expectParts(t, draw(t, "html", Style{}, s), ">10.64<", ">-100.00<", ">1.125<", ">2.50<")
}

func TestChartsAndTilesLeaveOutTheSameZeros(t *testing.T) {
	s := sheetOf("k;x", row("a", exact(106400000, 7)), row("b", exact(11250000, 7)), row("c", nil))
	expectParts(t, draw(t, "table", Style{}, Chart{Kind: Bar}, s), " 10.640 ", " 1.125 ")
	expectParts(t, draw(t, "table", Style{}, Chart{Kind: Tiles}, sheetOf("x", row(exact(106400000, 7)))), " 10.64 ")
}

func TestALaterPageMayNeedMorePlaces(t *testing.T) {
	s := sheetOf("x", append(slices.Repeat([][]any{row(exact(15000, 4))}, pageRows), row(exact(10001, 4)))...)
	expectParts(t, draw(t, "table", Style{}, s), " 1.50 │", " 1.0001 │")
}

func TestLineFormat(t *testing.T) {
	s := sheetOf("name;\x1b日;x", row("a\nb ", nil, 0.123456), row("NULL", exact(15000, 4), 1.5))
	expect(t, draw(t, "line", Style{Width: 5}, s, sheetOf("n")), `
  name = a\nb`+" "+`
\x1b日 = NULL
     x = 0.123456

  name = 'NULL'
\x1b日 = 1.50
     x = 1.5

0 rows
`)
}

func TestTableWithoutAHeader(t *testing.T) {
	expect(t, draw(t, "table", Style{NoHeader: true}, sheetOf("a long name;b", row(1, "x"))), "┌───┬───┐\n│ 1 │ x │\n└───┴───┘\n1 row\n")
}
