package excel

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/flint/flint/format/text"
	"github.com/flint/flint/types"
)

// These keep a small archive from taking all memory. The index parts, which list sheets and styles, are decoded whole.
const (
	mostUnpackedBytes = 1 << 30
	mostIndexBytes    = 32 << 20
	mostCells         = 20_000_000
)

const errOtherFormat types.ErrorClass = "FAILED_READ_FILE.UNSUPPORTED_WORKBOOK"

var (
	zipStart      = []byte("PK\x03\x04")
	compoundStart = []byte("\xd0\xcf\x11\xe0")
)

func errTooLarge() error {
	return text.ErrLimit.Errorf("the workbook is too large: Flint reads up to %d million cells, from 1 GiB of XML once that "+
		"is unpacked, in which styles take up to 32 MiB and one value up to 4 MiB; save the sheet as CSV", mostCells/1_000_000)
}

func errSaveAs(what string) error {
	return errOtherFormat.Errorf("the file is %s, which Flint does not read; save it as .xlsx or as CSV", what)
}

// archive is the parts of a workbook.
type archive struct {
	ctx context.Context
	// parts go by their names in lower case.
	parts map[string]*zip.File
	// unpacked counts the bytes that were read of all parts, and may not pass allowed.
	unpacked, allowed int64
}

// allow lets so many more bytes be read, within the limit on all.
func (a *archive) allow(bytes int64) { a.allowed = min(a.unpacked+bytes, mostUnpackedBytes) }

func openArchive(ctx context.Context, input *io.SectionReader) (*archive, error) {
	head := make([]byte, 512)
	if _, err := input.ReadAt(head, 0); err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if bytes.HasPrefix(head, compoundStart) {
		return nil, refuseCompound(input, head)
	} else if !bytes.HasPrefix(head, zipStart) {
		return nil, errOtherFormat.Errorf("the file is not a workbook, whatever its name; if it is text, read it with format => 'csv'")
	}
	files, err := zip.NewReader(input, input.Size())
	if err != nil {
		return nil, fmt.Errorf("the workbook is damaged or cut short: %w", err)
	}
	a := &archive{ctx: ctx, parts: map[string]*zip.File{}}
	for _, file := range files.File {
		a.parts[partName(file.Name)] = file
	}
	switch {
	case a.parts["xl/workbook.bin"] != nil:
		return nil, errSaveAs("a binary workbook (.xlsb)")
	case a.parts["meta-inf/manifest.xml"] != nil && a.parts["_rels/.rels"] == nil:
		return nil, errSaveAs("an OpenDocument spreadsheet (.ods)")
	}
	return a, nil
}

// refuseCompound tells the two uses of Microsoft's older container apart, by the first names in its directory.
func refuseCompound(input io.ReaderAt, head []byte) error {
	sectorBits := min(binary.LittleEndian.Uint16(head[30:]), 12)
	sector := int64(binary.LittleEndian.Uint32(head[48:]))
	directory := make([]byte, 4096)
	n, _ := input.ReadAt(directory, (sector+1)<<sectorBits) // the file is refused either way
	names := bytes.ReplaceAll(directory[:n], []byte{0}, nil)
	if bytes.Contains(names, []byte("Encrypt")) || bytes.Contains(names, []byte("DataSpaces")) {
		return errOtherFormat.Errorf("the workbook is protected by a password; save a copy without one")
	}
	return errSaveAs("a workbook of Excel 97-2003 (.xls)")
}

func partName(name string) string {
	return strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(name, `\`, "/")), "/")
}

// read gives the XML of a part, of at most so many bytes, to a function.
func (a *archive) read(name string, mostBytes uint64, f func(*xml.Decoder) error) error {
	file := a.parts[name]
	if file == nil {
		return fmt.Errorf("the ZIP archive is no workbook, as it lacks %q", name)
	} else if file.UncompressedSize64 > mostBytes { // the library holds a part to the size that it states
		return errTooLarge()
	}
	content, err := file.Open()
	if err != nil {
		return err
	}
	defer func() { _ = content.Close() }() // nothing was written
	return f(xml.NewDecoder(metered{content, a}))
}

// readIndex decodes a small part into a struct.
func (a *archive) readIndex(name string, into any) error {
	a.allow(mostIndexBytes)
	return a.read(name, mostIndexBytes, func(d *xml.Decoder) error { return d.Decode(into) })
}

// metered holds a part to what is allowed, and ends a long read that is cancelled.
type metered struct {
	io.Reader
	archive *archive
}

func (m metered) Read(p []byte) (int, error) {
	if err := context.Cause(m.archive.ctx); err != nil {
		return 0, err
	} else if m.archive.unpacked > m.archive.allowed {
		return 0, errTooLarge()
	}
	n, err := m.Reader.Read(p)
	m.archive.unpacked += int64(n)
	return n, err
}

// link leads from one part to another. Its kind is the last word of its type, such as worksheet.
type link struct{ kind, part string }

// links returns those of a part by their IDs. The archive's own are those of "".
func (a *archive) links(from string) (map[string]link, error) {
	var index struct {
		Links []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		} `xml:"Relationship"`
	}
	folder, name := path.Split(from)
	if err := a.readIndex(folder+"_rels/"+name+".rels", &index); err != nil {
		return nil, err
	}
	links := map[string]link{}
	for _, l := range index.Links {
		target := l.Target
		if !path.IsAbs(target) {
			target = path.Join(folder, target)
		}
		links[l.ID] = link{path.Base(l.Type), partName(target)}
	}
	return links, nil
}

// partOfKind returns "" if no link is of the kind.
func partOfKind(links map[string]link, kind string) string {
	for _, l := range links {
		if l.kind == kind {
			return l.part
		}
	}
	return ""
}
