package cluster

import (
	"encoding/binary"
	"io"
	"slices"
)

// A frame is a key, a length and as many bytes. A key from 0 up marks a record; these mark the other frames of a task.
const (
	TaskFrame   = -1 // the first of its input: a Setup as JSON
	WorkFrame   = -2 // the second
	EndFrame    = -3 // the last, without which the input is not whole
	ReportFrame = -4 // the last of its output
)

const frameHeader = 8

// WriteFrame writes one frame.
func WriteFrame(w io.Writer, key int, payload []byte) error {
	header := binary.BigEndian.AppendUint32(make([]byte, 0, frameHeader), uint32(key))
	if _, err := w.Write(binary.BigEndian.AppendUint32(header, uint32(len(payload)))); err != nil {
		return err
	}
	_, err := w.Write(payload)
	return err
}

// ReadFrame reads one frame into a buffer's memory.
func ReadFrame(r io.Reader, buffer []byte) (key int, payload []byte, err error) {
	var header [frameHeader]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return 0, nil, err
	}
	size := int(binary.BigEndian.Uint32(header[4:]))
	payload = slices.Grow(buffer[:0], size)[:size]
	_, err = io.ReadFull(r, payload)
	return int(int32(binary.BigEndian.Uint32(header[:]))), payload, err
}
