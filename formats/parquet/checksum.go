package parquet

import (
	"bytes"
	"fmt"
	"hash/crc32"
)

// Parquet has no checksum of the footer, so mrql adds an entry to its metadata: the footer's length, and the CRC-32 of its other bytes.
const (
	checksumKey  = "mrql.footer_checksum"
	checksumSize = 16
	// checksumStart is the bytes before the value. They are searched for, since damage may keep a decoder from finding them.
	checksumStart = checksumKey + "\x18\x10"
)

// checksumOf takes the sum of the footer's start, the rest of it, the place there of the value, and the length of all.
func checksumOf(sum uint32, rest []byte, value int, size int64) []byte {
	sum = crc32.Update(crc32.Update(sum, crc32.IEEETable, rest[:value]), crc32.IEEETable, rest[value+checksumSize:])
	return fmt.Appendf(nil, "%08x%08x", size, sum)
}

// verifyFooter passes over an entry that another writer has copied, which shows in its name or the footer's length.
func verifyFooter(footer []byte) error {
	if !bytes.Contains(footer, []byte(checksumKey)) { // LastIndex is far slower to find nothing
		return nil
	}
	value := bytes.LastIndex(footer, []byte(checksumStart+fmt.Sprintf("%08x", len(footer)))) + len(checksumStart)
	if value < len(checksumStart) || value+checksumSize > len(footer) || !bytes.Contains(footer[value:], []byte(createdBy)) ||
		bytes.HasPrefix(footer[value:], checksumOf(0, footer, value, int64(len(footer)))) {
		return nil
	}
	return damaged("its footer does not match its checksum")
}

// isOurs reports whether mrql wrote a footer, also if damage to one of its two signs has kept the checksum from being verified.
func isOurs(footer []byte) bool {
	return bytes.Contains(footer, []byte(createdBy)) || bytes.Contains(footer, []byte(checksumKey))
}
