package xlsx

import (
	"bufio"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/mrql/mrql/formats/format"
	"github.com/mrql/mrql/formats/input"
	"github.com/mrql/mrql/internal/kernels/gunzip"
)

// archive is the parts of a workbook.
type archive struct {
	ctx   context.Context
	file  *input.File
	bytes *input.Random
	fault error // in reading the file, which is no damage

	parts    map[string]*zip.File // by partKey
	repeated map[string]bool
}

// partKey gives one spelling to the names of a part, which are URLs in relations and paths in the archive.
func partKey(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	return strings.ToLower(path.Join("/", strings.ReplaceAll(name, `\`, "/")))
}

func (a *archive) open() error {
	if err := a.bytes.RefuseOthers(input.Office, input.Zip); err != nil {
		return err
	}
	var magic [2]byte
	if _, _ = a.ReadAt(magic[:], 0); string(magic[:]) != "PK" {
		return cmp.Or(a.fault, errors.New("it is not an Excel workbook; if it is text, pass it to read_csv"))
	}
	files, err := zip.NewReader(a, a.bytes.Size())
	if files == nil { // with files, the error is about names that would be unsafe to extract
		return cmp.Or(a.fault, fmt.Errorf("the workbook is truncated or damaged: %s", format.Printable(err.Error())))
	}
	files.RegisterDecompressor(zip.Deflate, func(r io.Reader) io.ReadCloser { return gunzip.NewRawReader(r) })
	a.parts, a.repeated = map[string]*zip.File{}, map[string]bool{}
	for _, file := range files.File {
		key := partKey(file.Name)
		if other := a.parts[key]; other != nil && other.CRC32 != file.CRC32 {
			a.repeated[key] = true
		}
		a.parts[key] = file
	}
	return nil
}

// ReadAt reads the file, and keeps any fault.
func (a *archive) ReadAt(p []byte, offset int64) (int, error) {
	n, err := a.bytes.ReadAt(p, offset)
	if err != nil && !errors.Is(err, io.EOF) {
		a.fault = err
	}
	return n, err
}

// sizeOf returns the bytes that a part claims to have, and 0 if there is none.
func (a *archive) sizeOf(name string) int {
	if file := a.parts[partKey(name)]; file != nil {
		return int(min(file.UncompressedSize64, math.MaxInt32))
	}
	return 0
}

func (a *archive) has(name string) bool { return a.parts[partKey(name)] != nil }

// read passes the bytes of a part to use, unless there is no such part. Its checksum is only compared at its end.
func (a *archive) read(name string, use func(io.Reader) error) error {
	file := a.parts[partKey(name)]
	if file == nil {
		return nil
	}
	if a.repeated[partKey(name)] {
		return damaged(fmt.Errorf("it has two parts named %s", name))
	}
	unzipped, err := file.Open()
	if err != nil {
		return cmp.Or(a.fault, damaged(err))
	}
	defer unzipped.Close() //nolint:errcheck // it is only read
	part := &partReader{archive: a, source: unzipped}
	err = use(part)
	return cmp.Or(part.err, err)
}

// partReader keeps the cause of a failed read, which a parser would take for a fault in the XML.
type partReader struct {
	archive *archive
	source  io.Reader
	err     error
}

func (r *partReader) Read(p []byte) (int, error) {
	if r.err = cmp.Or(r.err, r.archive.ctx.Err()); r.err != nil {
		return 0, r.err
	}
	n, err := r.source.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = cmp.Or(r.archive.fault, damaged(err))
	}
	return n, err
}

// decode reads a part that has no cells. It leaves the value as it is if there is no such part.
func (a *archive) decode(name string, value any) error {
	if longest, tooLong := a.file.Longest("its part "+format.Printable(name), longestList); a.sizeOf(name) > longest {
		return tooLong()
	}
	return a.read(name, func(part io.Reader) error {
		text, err := asUTF8(bufio.NewReader(part))
		if err == nil {
			decoder := xml.NewDecoder(text)
			decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
			err = decoder.Decode(value)
		}
		if err != nil {
			return damaged(err)
		}
		_, err = io.Copy(io.Discard, part)
		return err
	})
}

// relation leads from one part to another.
type relation struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

type relations []relation

// target returns the name of the first part of a type, which must be there, or else a usual name.
func (a *archive) target(list relations, kind, usual string) (string, error) {
	i := slices.IndexFunc(list, func(r relation) bool { return r.Type == kind })
	if i < 0 {
		return usual, nil
	}
	if !a.has(list[i].Target) {
		return "", damaged(fmt.Errorf("its part %s is missing from it", list[i].Target))
	}
	return list[i].Target, nil
}

// relationsOf returns the relations of a part, or of the archive if the name is empty, with the full names of their targets.
func (a *archive) relationsOf(name string) (relations, error) {
	folder, file := path.Split(name)
	var list struct{ Relationship relations }
	err := a.decode(folder+"_rels/"+file+".rels", &list)
	for i, r := range list.Relationship {
		target, absolute := strings.CutPrefix(strings.ReplaceAll(r.Target, `\`, "/"), "/")
		if !absolute {
			target = path.Join(folder, target)
		}
		list.Relationship[i] = relation{r.ID, path.Base(r.Type), target}
	}
	return list.Relationship, err
}

// readDisplays returns what each style of cell makes of a number.
func (a *archive) readDisplays(name string) ([]display, error) {
	type numberFormat struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Own   []numberFormat `xml:"numFmts>numFmt"`
		Cells []numberFormat `xml:"cellXfs>xf"`
	}
	err := a.decode(name, &styles)
	own := map[int]display{}
	for _, f := range styles.Own {
		own[f.ID] = customDisplay(f.Code)
	}
	displays := make([]display, len(styles.Cells))
	for i, style := range styles.Cells {
		var isOwn bool
		if displays[i], isOwn = own[style.ID]; !isOwn {
			displays[i] = builtInDisplay(style.ID)
		}
	}
	return displays, err
}
