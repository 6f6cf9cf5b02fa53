//go:build !purego

package simd

import "github.com/mrql/mrql/vector"

func dates(values []int64, missed []int32, data []byte, spans []vector.Span) (done, count int) {
	if done = len(spans) &^ 7; !hasAVX2 || len(data) < lane || done == 0 {
		return 0, 0
	}
	return done, datesAVX2(values, missed, data, spans[:done])
}

// datesAVX2 counts from 1 March of the year 0, so that a leap day ends its year.
//
//go:noescape
func datesAVX2(values []int64, missed []int32, data []byte, spans []vector.Span) (count int)
