package logs

import "github.com/mrql/mrql/formats/format"

// OfFile implements format.PerFile.
func (d *Dataset) OfFile(file int) any {
	own, ok := format.OfFile(d.Dataset, file)
	if !ok {
		return nil
	}
	return &Dataset{Dataset: own}
}

// OfFile implements format.PerFile.
func (p parsers) OfFile(file int) any {
	return parsers{p.Layouts[file : file+1], p.Datings[file : file+1], p.IgnoreErrors}
}

// OfFile implements format.PerFile.
func (k keyedParsers) OfFile(int) any { return k }

// OfFile implements format.PerFile.
func (d *keyedDataset) OfFile(file int) any {
	text, ok := format.OfFile(d.Dataset, file)
	if !ok {
		return nil
	}
	return &keyedDataset{Dataset: text, Grows: d.Grows}
}

// OfFile implements format.PerFile.
func (j keyJob) OfFile(file int) any {
	var ok bool
	if j.Dataset, ok = format.OfFile(j.Dataset, file); !ok {
		return nil
	}
	return j
}

// Merge keeps the first place of each key.
func (keyJob) Merge(findings, later any) any {
	return firstOfEach(append(findings.([]lateKey), later.([]lateKey)...))
}
