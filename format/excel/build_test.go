package excel

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"html"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/flint/flint"
)

// book is the XML of a workbook with one sheet.
type book struct{ settings, sheet, shared, styles string }

func (b book) parts() map[string]string {
	links := func(kindsAndTargets ...string) (text string) {
		for i := 0; i < len(kindsAndTargets); i += 2 {
			text += fmt.Sprintf(`<Relationship Id="r%d" Type="x/%s" Target="%s"/>`, i, kindsAndTargets[i], kindsAndTargets[i+1])
		}
		return "<Relationships>" + text + "</Relationships>"
	}
	return map[string]string{
		"_rels/.rels":                links("officeDocument", "xl/workbook.xml"),
		"xl/_rels/workbook.xml.rels": links("worksheet", "/xl/Sheet.xml", "styles", "styles.xml", "sharedStrings", "strings.xml"),
		"xl/workbook.xml":            `<workbook xmlns:r="r">` + b.settings + `<sheets><sheet name="S" r:id="r0"/></sheets></workbook>`,
		"xl/sheet.xml":               "<worksheet>" + b.sheet + "</worksheet>",
		"xl/strings.xml":             "<sst>" + b.shared + "</sst>",
		"xl/styles.xml":              "<styleSheet>" + b.styles + "</styleSheet>",
	}
}

func zipped(t testing.TB, parts map[string]string) []byte {
	var data bytes.Buffer
	w := zip.NewWriter(&data)
	for name, content := range parts {
		part, err := w.Create(name)
		check(t, err)
		_, err = part.Write([]byte(content))
		check(t, err)
	}
	check(t, w.Close())
	return data.Bytes()
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// grid returns a workbook whose rows are parted by / and whose cells by |. A cell is a number, with its format after any
// @ (a code, or # and the number of a built-in one); XML; or else text, which ' forces. ~ before a row hides it.
func grid(rows string, merges ...string) book {
	var sheet, formats strings.Builder
	styles := []string{`<xf numFmtId="0"/>`}
	for _, row := range strings.Split(rows, " / ") {
		row, isHidden := strings.CutPrefix(row, "~")
		fmt.Fprintf(&sheet, `<row hidden="%t">`, isHidden)
		for _, value := range strings.Split(row, "|") {
			number, format, _ := strings.Cut(value, "@")
			_, err := strconv.ParseFloat(number, 64)
			switch {
			case strings.HasPrefix(value, "<"):
				sheet.WriteString(value)
			case err != nil:
				fmt.Fprintf(&sheet, `<c t="inlineStr"><is><t>%s</t></is></c>`, html.EscapeString(strings.TrimPrefix(value, "'")))
			case format == "":
				fmt.Fprintf(&sheet, `<c><v>%s</v></c>`, number)
			default:
				id, err := strconv.Atoi(strings.TrimPrefix(format, "#"))
				if err != nil || format[0] != '#' {
					id = 164 + len(styles)
					fmt.Fprintf(&formats, `<numFmt numFmtId="%d" formatCode="%s"/>`, id, html.EscapeString(format))
				}
				fmt.Fprintf(&sheet, `<c s="%d"><v>%s</v></c>`, len(styles), number)
				styles = append(styles, fmt.Sprintf(`<xf numFmtId="%d"/>`, id))
			}
		}
		sheet.WriteString("</row>")
	}
	for _, merge := range merges {
		fmt.Fprintf(&sheet, `<mergeCell ref="%s"/>`, merge)
	}
	return book{
		sheet:  sheet.String(),
		styles: "<numFmts>" + formats.String() + "</numFmts><cellXfs>" + strings.Join(styles, "") + "</cellXfs>",
	}
}

func (b book) save(t *testing.T, path string) string { return save(t, path, zipped(t, b.parts())) }

func save(t *testing.T, path string, data []byte) string {
	check(t, os.WriteFile(path, data, 0o666))
	return filepath.ToSlash(path)
}

// warnings keeps the messages that are logged.
type warnings struct {
	slog.Handler
	all *[]string
}

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

func (w warnings) Handle(_ context.Context, r slog.Record) error {
	*w.all = append(*w.all, r.Message)
	return nil
}

// run returns the columns and rows of the last statement, parted as in a grid, and all warnings and errors.
func run(t *testing.T, statements ...string) (result, messages string) {
	var all []string
	s, err := flint.Open(flint.Warehouse(t.TempDir()), flint.Logger(slog.New(warnings{slog.DiscardHandler, &all})))
	check(t, err)
	defer func() { check(t, s.Close()) }()
	for _, statement := range statements[:len(statements)-1] {
		_, err := s.Exec(t.Context(), statement)
		check(t, err)
	}
	query := s.SQL(statements[len(statements)-1])
	var rows strings.Builder
	if err := query.Print(t.Context(), &rows, flint.PrintOptions{Format: "tsv"}); err != nil {
		return "", strings.Join(append(all, err.Error()), "\n")
	}
	messages = strings.Join(all, "\n")
	schema, err := query.Schema(t.Context())
	check(t, err)
	var columns []string
	for _, column := range schema {
		columns = append(columns, column.Name+":"+column.Type.String())
	}
	lines := strings.Split(strings.TrimSuffix(rows.String(), "\n"), "\n")
	lines[0] = strings.Join(columns, "|")
	return strings.ReplaceAll(strings.Join(lines, " / "), "\t", "|"), messages
}

// expect checks a result, which is empty after an error, and that the messages have some text, or are empty if that is.
func expect(t *testing.T, want, wantMessage string, statements ...string) {
	t.Helper()
	got, messages := run(t, statements...)
	if got != want || !strings.Contains(messages, wantMessage) || wantMessage == "" && messages != "" {
		t.Errorf("got  %s\nwant %s\nthe messages, which should have %q:\n%s", got, want, wantMessage, messages)
	}
}

// example is a workbook, the options that it is read with, and what expect is to find.
type example struct {
	book                   book
	options, want, message string
}

func expectAll(t *testing.T, examples map[string]example) {
	for name, e := range examples {
		t.Run(name, func(t *testing.T) {
			call := "'" + e.book.save(t, filepath.Join(t.TempDir(), "b.xlsx")) + "'"
			if e.options != "" {
				call += ", " + e.options
			}
			expect(t, e.want, e.message, "FROM read_files("+call+")")
		})
	}
}
