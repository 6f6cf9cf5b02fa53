package input

import (
	"context"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/mrql/mrql/storage"
)

// CheckHadoopCRC refuses a file that has lost its end, if Hadoop's local file system left .NAME.crc beside it.
// That has a header, and then the CRC-32 of each chunk. One that cannot be read, or that is of an earlier file of the name, is passed over.
func CheckHadoopCRC(ctx context.Context, store storage.Store, file storage.Info) error {
	const magic, headerSize = "crc\x00", 8
	folder, name := store.Split(file.Path)
	info, err := store.Stat(ctx, store.Join(folder, "."+name+".crc"))
	if err != nil || !info.Type.IsRegular() || !file.Type.IsRegular() {
		return nil
	}
	var handles [2]storage.Handle
	for i, r := range store.Open(ctx, file, info) {
		defer r.Close()
		if handles[i], err = r.Ranges(storage.Random); err != nil {
			return nil
		}
		defer handles[i].Close() //nolint:errcheck // it is only read
	}
	data, sums := io.NewSectionReader(handles[0], 0, file.Size), handles[1]
	var header [headerSize]byte
	if readAt(sums, header[:], 0) != nil || string(header[:len(magic)]) != magic {
		return nil
	}
	chunkSize := max(int64(binary.BigEndian.Uint32(header[len(magic):])), 1)
	differs := func(chunk int64) bool {
		var want [crc32.Size]byte
		if chunk < 0 || readAt(sums, want[:], headerSize+chunk*crc32.Size) != nil {
			return false
		}
		sum := crc32.NewIEEE()
		_, err := io.Copy(sum, io.NewSectionReader(data, chunk*chunkSize, chunkSize))
		return err == nil && sum.Sum32() != binary.BigEndian.Uint32(want[:])
	}
	chunks, recorded := (file.Size+chunkSize-1)/chunkSize, (info.Size-headerSize)/crc32.Size
	if chunks > recorded || differs(chunks-2) || chunks == recorded && !differs(chunks-1) {
		return nil
	}
	return fmt.Errorf("its end does not match Hadoop's checksums in %q, so it is truncated; if it was changed on purpose, delete that file", "."+name+".crc")
}
