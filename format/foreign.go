package format

import "bytes"

// foreignFormats are the binary files that are taken for text tables, by how they start.
var foreignFormats = []struct{ start, name, what string }{
	{"PAR1\x15", "parquet", "Parquet"},
	{"ARROW1\x00\x00", "arrow", "Arrow"},
	{"Obj\x01", "avro", "Avro"},
	{"PK\x03\x04", "excel", "a ZIP archive, such as an Excel workbook"},
	{"\xd0\xcf\x11\xe0", "", "a workbook that is protected by a password, or an older one (.xls); save it as .xlsx or as CSV"},
	{"FEA1\x00", "", "Feather version 1, which Flint does not read"},
	{"SQLite format 3\x00", "", "a SQLite database, which Flint does not read"},
	{"\x89HDF\r\n", "", "HDF5, which Flint does not read"},
	{"%PDF-", "", "a PDF, which Flint does not read"},
}

// Foreign says what a file is, from its first bytes, if it is known not to be text. Otherwise it returns nothing.
func Foreign(file FileName, head []byte) string {
	if file.Extension == ".orc" && bytes.HasPrefix(head, []byte("ORC")) { // which a header may start with too
		return "ORC, which Flint does not read"
	}
	for _, f := range foreignFormats {
		if !bytes.HasPrefix(head, []byte(f.start)) {
			continue
		}
		if byName[f.name] != nil {
			return f.what + "; read it with " + f.name + ".`path`"
		} else if f.name != "" {
			return f.what + ", which a Go program reads only if it imports the package format/" + f.name
		}
		return f.what
	}
	return ""
}
