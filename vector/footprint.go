package vector

// vectorBytes is about the size of a Vector itself.
const vectorBytes = 192

// Footprint returns the bytes of memory that the batch keeps alive, spare room included.
func (b *Batch) Footprint() (bytes int) {
	for _, v := range b.Columns {
		bytes += vectorBytes + cap(v.Nulls) + 8*(cap(v.Ints)+cap(v.High)+cap(v.Floats)+cap(v.Spans)) + cap(v.Data)
	}
	return bytes
}
