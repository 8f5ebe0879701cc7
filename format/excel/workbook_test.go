package excel

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/flint/flint/format"
)

// The same values were typed into each of these, with a title, totals and a note. Only LibreOffice computes formulas.
func TestWorkbooksOfOtherPrograms(t *testing.T) {
	const orders = "id:bigint|zip:string|sku:string|day:date|at:timestamp_ntz|clock:string|took:interval day to second|" +
		"share:double|price:double|paid:boolean / " +
		"1|00501|007|2024-01-31|2024-01-31 13:45:30|09:30:00|INTERVAL '1 02:05:00' DAY TO SECOND|0.125|0.1|true / " +
		"2|90210|120|2024-02-29|2024-02-29 00:00:00|23:59:59|INTERVAL '0 00:45:00' DAY TO SECOND|1.0|1234.5|false / " +
		"3|02134|1E3|1999-12-31|1999-12-31 23:59:59|00:00:00|INTERVAL '0 00:00:00' DAY TO SECOND|0.0|-3.0|true"
	for _, name := range []string{"libreoffice", "libreoffice_1904", "openpyxl", "xlsxwriter_1904"} {
		t.Run(name, func(t *testing.T) {
			from := " FROM read_files('testdata/" + name + ".xlsx', "
			expect(t, orders, `only the sheet "Orders" is read, and not "Regions", "Lookup" (hidden)`,
				"SELECT * EXCEPT (gross, ratio, note)"+from+"totalsRow => 'skip', uncomputedFormulas => 'null')")
			formulas := "SELECT gross, ratio, note" + from + "sheet => 1, range => 'A3:M6')"
			if strings.HasPrefix(name, "libreoffice") {
				expect(t, "gross:double|ratio:double|note:string / 0.3|0.25|very urgent / 3703.5||ab / -9.0||", "L5 holds #N/A", formulas)
			} else {
				expect(t, "", "the formula in J4 was saved without being computed", formulas)
			}
			expect(t, "region:string|city:string|n:bigint / North|Oslo|1 / North|Bergen|2", "",
				from+"sheet => 'regions', mergedCells => 'fill', hiddenRows => 'skip')")
			expect(t, "key:bigint / 1", "", from+"sheet => 'Lookup')")
			expect(t, "", `there is no sheet "Order", only "Orders", "Regions"`, from+"sheet => 'Order')")
		})
	}
}

func TestWaysToNameAWorkbook(t *testing.T) {
	const path, want = "testdata/macros.xlsm", "n:bigint / 10"
	expect(t, want, "", "SELECT sum(id) n FROM '"+path+"'")
	expect(t, want, "", "SELECT sum(id) n FROM excel.`"+path+"`")
	expect(t, want, "", "CREATE TEMPORARY VIEW v USING excel OPTIONS (path '"+path+"', range 'A:B')", "SELECT sum(id) n FROM v")
	expect(t, want, "", "CREATE TABLE t USING excel LOCATION '"+path+"'", "SELECT sum(id) n FROM t")
	expect(t, "", "does not write it", "CREATE TABLE t USING excel AS SELECT 1 a")
	expect(t, "", "does not write it", "COPY (SELECT 1 a) TO '"+filepath.ToSlash(t.TempDir())+"/a.xlsx'")
	expect(t, "t:time(6) / 12:00:00", "", "SET spark.sql.timeType.enabled = true",
		"FROM '"+grid("t / 0.5@h:mm").save(t, filepath.Join(t.TempDir(), "t.xlsx"))+"'")
}

func TestAFolderOfWorkbooks(t *testing.T) {
	dir := t.TempDir()
	grid("k|n / x|1").save(t, filepath.Join(dir, "a.xlsx"))
	grid("N|k|more / 2.5|y|z").save(t, filepath.Join(dir, "b.xlsx"))
	save(t, filepath.Join(dir, "~$a.xlsx"), []byte("open in Excel"))
	query := "SELECT * FROM '" + filepath.ToSlash(dir) + "' ORDER BY k"
	expect(t, "k:string|n:double|more:string / x|1.0| / y|2.5|z", "", query)
	// Beside other data, workbooks are notes.
	save(t, filepath.Join(dir, "c.csv"), []byte("k,n\nw,7\n"))
	expect(t, "k:string|n:bigint / w|7", "", query)
}

func TestManyRows(t *testing.T) {
	rows := []string{"n|odd"}
	for n := range 3000 {
		rows = append(rows, fmt.Sprint(n, "|", strings.Repeat("yes", n%2)))
	}
	path := grid(strings.Join(rows, " / ")).save(t, filepath.Join(t.TempDir(), "b.xlsx"))
	expect(t, "s:bigint / 2250000", "", "SELECT sum(n) s FROM '"+path+"' WHERE odd IS NOT NULL") // 1500 squared
}

// withClaim returns a workbook whose sheet is said to unpack to some size.
func withClaim(t *testing.T, size uint64) []byte {
	sound := zipped(t, grid("a / 1 / 2").parts())
	parts, err := zip.NewReader(bytes.NewReader(sound), int64(len(sound)))
	check(t, err)
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for _, part := range parts.File {
		if part.Name == "xl/sheet.xml" {
			part.UncompressedSize64 = size
		}
		check(t, w.Copy(part))
	}
	check(t, w.Close())
	return data.Bytes()
}

func TestRefusals(t *testing.T) {
	for name, want := range map[string]string{"old.xls": "Excel 97-2003", "open.ods": "OpenDocument", "password.xlsx": "protected by a password"} {
		expect(t, "", want, "FROM 'testdata/"+name+"'")
	}
	sheet := func(xml string) []byte { return zipped(t, book{sheet: xml}.parts()) }
	sound := zipped(t, grid("a / 1").parts())
	cutXML := grid("a / 1").parts()
	cutXML["xl/sheet.xml"] = strings.TrimSuffix(cutXML["xl/sheet.xml"], "</worksheet>")
	wide := grid(strings.Repeat("1 / ", 7000) + "1")
	for name, c := range map[string]struct {
		data []byte
		want string
	}{
		"binary.xlsb":      {zipped(t, map[string]string{"xl/workbook.bin": ""}), "a binary workbook (.xlsb)"},
		"text.xls":         {[]byte("a\tb\n1\t2\n"), "format => 'csv'"},
		"archive.xlsx":     {zipped(t, map[string]string{"a.csv": ""}), "is no workbook"},
		"cut.xlsx":         {sound[:len(sound)-30], "damaged or cut short"},
		"cut_xml.xlsx":     {zipped(t, cutXML), "unexpected EOF"},
		"no_string.xlsx":   {sheet(`<row><c t="s"><v>3</v></c></row>`), "the cell A1 is damaged"},
		"disorder.xlsx":    {sheet(`<row r="2"><c><v>1</v></c></row><row r="1"/>`), "cannot follow row 2"},
		"deep.xlsx":        {sheet(strings.Repeat("<a>", 200)), "nested too deeply"},
		"huge.xlsx":        {withClaim(t, 2<<30), "LIMIT_EXCEEDED"},
		"understated.xlsx": {withClaim(t, 20), "FAILED_READ_FILE"},
		"long_value.xlsx":  {sheet("<row><c><v>" + strings.Repeat("1", 5<<20) + "</v></c></row>"), "LIMIT_EXCEEDED"},
		"all_merged.xlsx":  {sheet(wide.sheet + `<mergeCell ref="A1:XFD1048576"/>`), "LIMIT_EXCEEDED"},
		"workbook.csv":     {sound, "read it with excel."},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, "", c.want, "FROM '"+save(t, filepath.Join(t.TempDir(), name), c.data)+"'")
		})
	}
}

func FuzzWorkbook(f *testing.F) {
	for _, b := range []book{
		grid("Title /  / k|n|d / x|1|45322@d/m/yy / y|2.5|0.5@[h]:mm / Total|<c><f>SUM(B4:B5)</f><v>3</v></c> /  / note", "A4:A5"),
		grid(`a||b / <c t="s"><v>0</v></c>|7@000|<c t="d"><v>2024-01-31</v></c> / ~<c r="C3" t="e"><v>#N/A</v></c>`, "A1:B1"),
	} {
		f.Add(b.sheet, b.styles, "A1")
		f.Add(b.sheet, b.styles, "A:D")
	}
	f.Fuzz(func(t *testing.T, sheet, styles, area string) {
		data := zipped(t, book{sheet: sheet, styles: styles, shared: "<si><t>x</t></si>"}.parts())
		options := format.NewOptions(map[string]string{"range": area, "mergedCells": "fill", "totalsRow": "skip", "hiddenRows": "skip"})
		s := newSettings(format.Request{Options: options})
		if options.Err() != nil {
			return
		}
		found, err := s.readTable(t.Context(), io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
		if err != nil {
			return
		}
		// Every cell must fit the type that was found for its column.
		var all []int
		for at := range found.columns {
			all = append(all, at)
		}
		if len(found.rows) > 0 {
			_, err := newFile(found, nil).Next(all)
			check(t, err)
		}
	})
}
