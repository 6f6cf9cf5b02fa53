//go:build !purego

package simd

// candidate returns the first place in text that has the first, middle and last bytes of part but for
// some ignored bits, or one too late for part if there is none. ok is false if it cannot tell.
func candidate(text, part []byte, ignored byte) (at int, ok bool) {
	const overread = 32
	if !hasAVX2 || cap(text)-len(text) < overread {
		return 0, false
	}
	return candidateAVX2(text, part, ignored), true
}

//go:noescape
func candidateAVX2(text, part []byte, ignored byte) int
