package csv

import (
	"bytes"
	"math"
	"math/bits"

	"github.com/mrql/mrql/internal/kernels/simd"
	"github.com/mrql/mrql/vector"
)

// tileBlocks is how many blocks are classified at a time, so that their masks stay in the L1 cache.
const tileBlocks = 128

// grid is the separators of a window in which every record has the same
// number of fields and every quote is where RFC 4180 puts it.
type grid struct {
	// ends[k+1] is the separator after field k, counting on across rows.
	// ends[0] is one before the start.
	ends   []uint32
	stride int
	marks
	watched bool     // a row after the first may be
	doubles []uint32 // the places of quotes within quotes
	escaped []bool   // for each field, whether it has one in any row

	blocks     [tileBlocks]simd.Block
	separators [tileBlocks]uint64
	doubled    [tileBlocks]uint64
}

// marks is what the masks have shown so far. Each field is 0 or not.
type marks struct {
	odd    uint64 // a quote or CR that needs the byte-wise path
	quotes uint64
	crs    uint64
	padded uint64 // a space at an end of a field

	quotedDelimiters uint64

	// The top bits of the block before.
	inside, separator, closing, cr, space uint64
	lines                                 int
}

// find fills the grid from whole lines, and returns the number of complete
// records. ok is false if they do not make a grid.
func (g *grid) find(data []byte, d *dialect, stride int, w *watch) (rows int, ok bool) {
	if len(d.Delimiter) != 1 || d.Escape != d.Quote && bytes.IndexByte(data, d.Escape) >= 0 ||
		d.Comment != "" && bytes.Contains(data, []byte(d.Comment)) {
		return 0, false
	}
	g.ends, g.stride, g.marks = append(g.ends[:0], math.MaxUint32), stride, marks{separator: 1}
	g.doubles, g.escaped = g.doubles[:0], g.escaped[:0]
	ascii := true
	for at := 0; at < len(data) && g.odd == 0; at += tileBlocks * simd.BlockSize {
		tile := data[at:min(at+tileBlocks*simd.BlockSize, len(data))]
		blocks, tileIsASCII := simd.Classify(g.blocks[:0], tile, d.Delimiter[0], d.Quote)
		if d.Quote == 0 {
			for i := range blocks {
				blocks[i].Quote = 0
			}
		}
		separators := g.separators[:len(blocks)]
		for i := g.addPlain(separators, blocks); i < len(blocks); i += g.addPlain(separators[i:], blocks[i:]) {
			done, anyDoubled := g.addAny(separators[i:], g.doubled[:], blocks[i:])
			if anyDoubled {
				g.doubles = simd.AppendPositions(g.doubles, g.doubled[:done], uint32(at+i*simd.BlockSize))
			}
			i += done
		}
		g.ends, ascii = simd.AppendPositions(g.ends, separators, uint32(at)), ascii && tileIsASCII
		if len(g.ends) > (g.lines+1)*stride+1 { // a row of countless fields is not worth holding
			return 0, false
		}
	}
	if g.odd|g.cr != 0 || len(g.ends) <= g.lines*stride || !ascii && !simd.ValidUTF8(data) {
		return 0, false
	}
	// If each record's last separator is a line end, no other one is.
	ok, g.watched = w.checkEnds(data, g.ends[:g.lines*stride+1], stride)
	return g.lines, ok
}

// addPlain takes blocks up to the first with a quote or CR, and returns how many.
func (m *marks) addPlain(separators []uint64, blocks []simd.Block) int {
	if m.inside|m.closing|m.cr != 0 {
		return 0
	}
	lastSeparator, lastSpace, padded, lines := m.separator, m.space, m.padded, m.lines
	i := 0
	for separators = separators[:len(blocks)]; i < len(blocks); i++ {
		b := &blocks[i]
		if b.Quote|b.CR != 0 {
			break
		}
		separator := b.Delimiter | b.LF
		padded |= b.Space&(separator<<1|lastSeparator) | separator&(b.Space<<1|lastSpace)
		separators[i], lastSeparator, lastSpace = separator, separator>>63, b.Space>>63
		lines += bits.OnesCount64(b.LF)
	}
	m.separator, m.space, m.padded, m.lines = lastSeparator, lastSpace, padded, lines
	return i
}

// addAny takes blocks until addPlain can take the next two, and returns how many.
func (m *marks) addAny(separators, doubled []uint64, blocks []simd.Block) (done int, anyDoubled bool) {
	separators, doubled = separators[:len(blocks)], doubled[:len(blocks)]
	var doubles uint64
	for i := range blocks {
		b := &blocks[i]
		if next := &blocks[min(i+1, len(blocks)-1)]; b.Quote|b.CR|next.Quote|next.CR|m.inside|m.closing|m.cr == 0 {
			return i, doubles != 0
		}
		// A byte is inside quotes if an odd number come up to it, so an opening quote is and a closing one is not.
		inside := b.Quote ^ b.Quote<<1
		inside ^= inside << 2
		inside ^= inside << 4
		inside ^= inside << 8
		inside ^= inside << 16
		inside ^= inside<<32 ^ -m.inside
		opening, closing := b.Quote&inside, b.Quote&^inside
		lf, cr := b.LF&^inside, b.CR&^inside
		separator := b.Delimiter&^inside | lf
		afterSeparator, afterClosing := separator<<1|m.separator, closing<<1|m.closing

		m.odd |= opening&^(afterSeparator|afterClosing) | afterClosing&^(separator|cr|opening) | (cr<<1|m.cr)&^lf
		m.quotes |= opening
		m.quotedDelimiters |= b.Delimiter & inside
		m.crs |= cr
		m.padded |= b.Space&afterSeparator | (separator|cr)&(b.Space<<1|m.space)
		m.inside, m.separator, m.closing, m.cr, m.space = inside>>63, separator>>63, closing>>63, cr>>63, b.Space>>63
		m.lines += bits.OnesCount64(lf)
		separators[i], doubled[i] = separator, opening&afterClosing
		doubles |= doubled[i]
	}
	return len(blocks), doubles != 0
}

// hasEscapes reports whether a field has a quote within quotes in any row.
func (g *grid) hasEscapes(field int) bool {
	if len(g.escaped) == 0 {
		g.escaped = vector.Extend(g.escaped, g.stride)
		ends, k := g.ends[1:], 0
		for _, at := range g.doubles {
			for k+skipEnds < len(ends) && ends[k+skipEnds] < at {
				k += skipEnds
			}
			for k < len(ends) && ends[k] < at {
				k++
			}
			g.escaped[k%g.stride] = true
		}
	}
	return g.escaped[field]
}

// skipEnds is the stride of the search for a quote's field: a cache line of separators.
const skipEnds = 16

func (g *grid) start(row int) int { return int(g.ends[row*g.stride] + 1) }

// spans sets the places of one field of some rows, quotes and spaces included,
// and reports whether any is empty.
func (g *grid) spans(dst []vector.Span, data []byte, field int, rows []int32) (anyEmpty bool) {
	anyEmpty = simd.Between(dst, g.ends[min(field, len(g.ends)):], g.stride, rows)
	if field < g.stride-1 || g.crs == 0 {
		return anyEmpty
	}
	for i, span := range dst {
		if span.End > span.Start && data[span.End-1] == '\r' {
			dst[i].End--
			anyEmpty = anyEmpty || span.End-span.Start == 1
		}
	}
	return anyEmpty
}

// emptyFrom reports whether all rows have nothing in the fields from one on.
func (g *grid) emptyFrom(data []byte, field, rows int) bool {
	for row := 0; row < rows && field < g.stride; row++ {
		start, end := g.ends[row*g.stride+field], g.ends[(row+1)*g.stride]
		if data[end-1] == '\r' {
			end--
		}
		if int(end-start) != g.stride-field {
			return false
		}
	}
	return true
}
