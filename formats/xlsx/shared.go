package xlsx

import (
	"encoding/binary"
	"slices"

	"github.com/mrql/mrql/internal/spill"
)

// sharedStrings is the texts that cells refer to by number.
//
// Programs number them in the order of their first use. So the first, which are those that
// recur, are held in memory, and the rest are in pages of the store, which are mostly read in order.
type sharedStrings struct {
	store *store
	count int

	held []byte
	ends []uint32

	pages  spill.List // each is texts, and then the end of each in four bytes
	firsts []int      // the number of each page's first text
	cache  [cachedPages + 1]cachedPage
}

type cachedPage struct {
	reader spill.Reader
	number int
	data   []byte
}

const (
	smallestPage = 4 << 10
	cachedPages  = 64
)

func (w *workbook) readSharedStrings() (*sharedStrings, error) {
	const leastXML = len("<si><t>a</t></si>")
	size, room := w.parts.sizeOf(w.sharedPart), int(shareOf(w.parts.file.Memory, 8, 24<<20))
	t := &sharedStrings{store: w.store, held: make([]byte, 0, min(size, room)), ends: make([]uint32, 1, min(size/leastXML, room/8)+2)}
	err := w.parts.scan(w.sharedPart, func(s *scanner) {
		var text, page, ends []byte
		stored := 0
		endPage := func() {
			block, err := t.store.writer.KeepColumns(len(ends)/4, append(page, ends...))
			if s.fail(err); err == nil {
				t.pages, t.firsts = append(t.pages, block), append(t.firsts, t.count-len(ends)/4)
			}
			stored, page, ends = stored+len(page)+len(ends), page[:0], ends[:0]
		}
		for s.child() {
			for s.child() {
				if string(s.name) != "si" {
					s.skip()
					continue
				}
				text = s.plain(s.appendRichText(text[:0]))
				if t.count++; t.count == len(t.ends) && len(t.ends) < cap(t.ends) && len(t.held)+len(text) <= cap(t.held) {
					t.held = append(t.held, text...)
					t.ends = append(t.ends, uint32(len(t.held)))
					continue
				}
				page = append(page, text...)
				// Pages grow with the table, so that their list stays short.
				if ends = binary.LittleEndian.AppendUint32(ends, uint32(len(page))); len(page)+len(ends) >= max(smallestPage, stored>>14) {
					endPage()
				}
			}
		}
		if len(ends) > 0 {
			endPage()
		}
	})
	return t, err
}

// text returns a string, which lasts until the next call.
func (t *sharedStrings) text(index int) (_ []byte, err error) {
	switch {
	case index >= t.count:
		return nil, errNoSuchText
	case index+1 < len(t.ends):
		return t.held[t.ends[index]:t.ends[index+1]], nil
	}
	number, _ := slices.BinarySearch(t.firsts, index+1)
	number--
	page, cached := t.pages[number:number+1], &t.cache[number%cachedPages]
	if page.Size() > blockSize/4 {
		cached = &t.cache[cachedPages]
	}
	if cached.data == nil || cached.number != number {
		if cached.data, err = cached.reader.LoadColumns(page[0]); err != nil {
			return nil, err
		}
		cached.number = number
	}
	ends, start := cached.data[len(cached.data)-4*page.Rows():], uint32(0)
	if index -= t.firsts[number]; index > 0 {
		start = binary.LittleEndian.Uint32(ends[4*index-4:])
	}
	return cached.data[start:binary.LittleEndian.Uint32(ends[4*index:])], nil
}

func (t *sharedStrings) free() { t.store.blocks.Free(t.pages) }
