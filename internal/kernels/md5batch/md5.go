// Package md5batch hashes many short texts at once. Each step of MD5 waits for the one before, so
// one text keeps little of a processor busy; here each has a lane of the vector registers.
package md5batch

import (
	"crypto/md5"
	"slices"

	"github.com/mrql/mrql/internal/system/interrupt"
	"github.com/mrql/mrql/vector"
)

// Sums sets dst[i] to the MD5 digest of text i.
func Sums(dst [][md5.Size]byte, texts *vector.Vector, meter *interrupt.Meter) {
	if sumsInLanes(dst, texts, meter) {
		return
	}
	for i := range texts.Spans {
		dst[i] = sum(texts.Text(i), meter)
	}
}

// sum is md5.Sum, but can be interrupted.
func sum(text []byte, meter *interrupt.Meter) [md5.Size]byte {
	const pieceBytes = 1 << 16
	if len(text) <= pieceBytes {
		return md5.Sum(text)
	}
	digest := md5.New()
	for piece := range slices.Chunk(text, pieceBytes) {
		meter.Spend(len(piece))
		digest.Write(piece)
	}
	return [md5.Size]byte(digest.Sum(nil))
}
