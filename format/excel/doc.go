// Package excel adds Excel's workbooks, .xlsx and .xlsm, to the formats that Flint reads. A program that wants them
// imports it for that effect, as do its executors:
//
//	import _ "github.com/flint/flint/format/excel"
//
// A workbook is a ZIP archive of XML parts (archive.go, workbook.go). One of its sheets is read whole into cells
// (sheet.go), each with a value and a kind that its number format decides (cell.go). The table is then found among the
// cells (table.go), and its columns get their types (columns.go). What is skipped gives a warning, and what can be read in
// two ways gives an error; both show the call that settles it. Start at register.go.
//
// The parts are read with archive/zip and encoding/xml. Excelize streams rows without their types and formats, and
// builds its tables of functions and locales at every start of the program.
package excel
