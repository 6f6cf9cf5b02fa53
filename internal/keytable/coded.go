package keytable

import "github.com/mrql/mrql/vector"

const (
	maxCodedKeys = 1 << 18
	// Remembering a key's group pays only if the key comes several times.
	minRowsPerKey = 4
)

// codedKeys remembers the groups of keys whose every part has a code. Finding one again needs no hash.
type codedKeys struct {
	dictionaries []uint64
	groups       []uint32 // plus one, for each combination of codes

	places, found []uint32
	misses        []int32
	missing       vector.Batch
}

// prepare reports whether the keys are worth remembering, and forgets those of other dictionaries.
func (c *codedKeys) prepare(keys []*vector.Vector) bool {
	size, same := 1, len(c.dictionaries) == len(keys)
	for i, key := range keys {
		if key.Coding == nil {
			return false
		}
		if size *= key.Coding.Size; size > maxCodedKeys || int64(size)*minRowsPerKey > key.Coding.Rows {
			return false
		}
		same = same && c.dictionaries[i] == key.Coding.Dictionary
	}
	if !same {
		c.dictionaries, c.groups = c.dictionaries[:0], vector.Extend(c.groups[:0], size)
		for _, key := range keys {
			c.dictionaries = append(c.dictionaries, key.Coding.Dictionary)
		}
	}
	return len(keys) > 0
}

func (t *Table) insertCoded(keys []*vector.Vector, n int) []uint32 {
	c := &t.coded
	c.places, c.found, c.misses = vector.Extend(c.places[:0], n), vector.Resize(c.found, n), vector.Resize(c.misses, n)
	for _, key := range keys {
		addCodes(c.places, key.Coding.Codes, uint32(key.Coding.Size))
	}
	misses := recall(c.misses, c.found, c.places, c.groups)
	if len(misses) == 0 {
		return c.found
	}
	c.missing.Gather(&vector.Batch{Columns: keys, Len: n}, misses)
	for i, group := range t.insert(c.missing.Columns, len(misses)) {
		c.found[misses[i]], c.groups[c.places[misses[i]]] = group, group+1
	}
	return c.found
}

//go:noinline
func addCodes(places []uint32, codes []int32, size uint32) {
	for i, code := range codes[:len(places)] {
		places[i] = places[i]*size + uint32(code)
	}
}

//go:noinline
func recall(misses []int32, found, places, groups []uint32) []int32 {
	missed := 0
	found = found[:len(places)]
	for i, place := range places {
		group := groups[place]
		found[i], misses[missed] = group-1, int32(i)
		missed += int(vector.Bit(group == 0))
	}
	return misses[:missed]
}
