package cells

import "encoding/binary"

// recentMoments remembers how short texts were read as dates, since a column has few days and many rows.
type recentMoments struct {
	rules *Rules
	slots *[1 << recentBits]recentMoment // nil until a date is seen
}

const recentBits = 12

type recentMoment struct {
	text   [2]uint64 // with its length in the last byte
	moment moment
}

// of returns rules.moment(text), for a cell that Spare bytes follow.
func (r *recentMoments) of(text []byte, rules *Rules) moment {
	const room = 16
	size := uint(len(text))
	if size == 0 || size >= room {
		return rules.moment(text)
	}
	key := [2]uint64{
		binary.LittleEndian.Uint64(text[:8]) & (1<<(8*size) - 1),
		binary.LittleEndian.Uint64(text[8:room])&(1<<(8*(max(size, 8)-8))-1) | uint64(size)<<56,
	}
	const odd = 0x9E3779B97F4A7C15
	mixed := key[0] * odd
	slot := (mixed ^ mixed>>32 ^ key[1]) * odd >> (64 - recentBits)
	if r.rules == rules && r.slots[slot].text == key {
		return r.slots[slot].moment
	}
	m := rules.moment(text)
	if m.fits != 0 {
		if r.rules != rules {
			r.rules, r.slots = rules, new([1 << recentBits]recentMoment)
		}
		r.slots[slot] = recentMoment{key, m}
	}
	return m
}
