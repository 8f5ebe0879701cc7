package server

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"github.com/flint/flint/internal/cast"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/internal/wire"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

// shown is the first rows of a result, as text.
type shown struct {
	names   []string
	rows    [][]string
	hasMore bool
	// alignsRight is set if long cells are cut.
	alignsRight, isVertical bool
}

// show returns one string, which is what Spark's show prints.
func (t *translator) show(s *wire.Show, write func(shown) string) plan {
	most := min(max(s.Rows, 0), math.MaxInt32-1)
	result, err := t.rowsOf(&unresolved.Query{Plan: &unresolved.Limit{Count: integer(most + 1), Input: t.relation(s.Input)}})
	if err != nil {
		return failed(err)
	}
	text := shown{hasMore: result.rows.Len > int(most), alignsRight: s.Truncate > 0, isVertical: s.Vertical}
	text.names = mapped(result.schema, func(f types.Field) string { return escapes.Replace(f.Name) })
	for row := range min(result.rows.Len, int(most)) {
		text.rows = append(text.rows, mapped(result.rows.Columns, func(v *vector.Vector) string {
			return cut(escapes.Replace(string(appendCell(nil, result.zone, v, row))), int(s.Truncate))
		}))
	}
	return oneValue("show_string", unresolved.Text(strings.ToValidUTF8(write(text), "\uFFFD")))
}

func oneValue(name string, value expr) plan {
	return &unresolved.Select{Items: []expr{unresolved.Named(value, name)}}
}

var escapes = strings.NewReplacer("\n", `\n`, "\r", `\r`, "\t", `\t`, "\f", `\f`, "\b", `\b`, "\v", `\v`, "\a", `\a`)

// appendCell is a cast to a string, but for how it writes NULL and bytes.
func appendCell(dst []byte, zone *time.Location, v *vector.Vector, row int) []byte {
	v, row = v.Locate(row)
	switch kind := v.Type.Kind(); {
	case v.IsNull(row):
		return append(dst, "NULL"...)
	case kind == types.KindBinary:
		return fmt.Appendf(dst, "[% X]", v.Bytes(row))
	case kind == types.KindStruct:
		return appendList(dst, "{}", 0, len(v.Children), func(dst []byte, i int) []byte { return appendCell(dst, zone, v.Children[i], row) })
	case kind == types.KindArray:
		from, to := kernel.Range(v, row)
		return appendList(dst, "[]", from, to, func(dst []byte, at int) []byte { return appendCell(dst, zone, v.Children[0], at) })
	case kind == types.KindMap:
		from, to := kernel.Range(v, row)
		return appendList(dst, "{}", from, to, func(dst []byte, at int) []byte {
			return appendCell(append(appendCell(dst, zone, v.Children[0], at), " -> "...), zone, v.Children[1], at)
		})
	}
	return cast.AppendText(dst, zone, v, row)
}

func appendList(dst []byte, brackets string, from, to int, item func([]byte, int) []byte) []byte {
	dst = append(dst, brackets[0])
	for i := from; i < to; i++ {
		if i > from {
			dst = append(dst, ", "...)
		}
		dst = item(dst, i)
	}
	return append(dst, brackets[1])
}

func cut(cell string, most int) string {
	if most <= 0 || utf8.RuneCountInString(cell) <= most {
		return cell
	} else if most < 4 {
		return string([]rune(cell)[:most])
	}
	return string([]rune(cell)[:most-3]) + "..."
}

const leastWidth = 3

func widest(cells []string, least int) int {
	return slices.Max(append(mapped(cells, uniseg.StringWidth), least))
}

func gap(cell string, width int) string { return strings.Repeat(" ", width-uniseg.StringWidth(cell)) }

func (s shown) footer() string {
	if !s.hasMore {
		return ""
	} else if len(s.rows) == 1 {
		return "only showing top 1 row"
	}
	return fmt.Sprintf("only showing top %d rows", len(s.rows))
}

func asText(s shown) string {
	if s.isVertical {
		return asRecords(s)
	}
	widths := make([]int, len(s.names))
	for _, row := range append(s.rows, s.names) {
		for i := range row {
			widths[i] = widest(row[i:i+1], max(widths[i], leastWidth))
		}
	}
	rule := "+" + strings.Join(mapped(widths, func(width int) string { return strings.Repeat("-", width) }), "+") + "+\n"
	line := func(row []string) string {
		cells := slices.Clone(row)
		for i, cell := range row {
			if cells[i] = cell + gap(cell, widths[i]); s.alignsRight {
				cells[i] = gap(cell, widths[i]) + cell
			}
		}
		return "|" + strings.Join(cells, "|") + "|\n"
	}
	return rule + line(s.names) + rule + strings.Join(mapped(s.rows, line), "") + rule + s.footer()
}

func asRecords(s shown) string {
	if len(s.rows) == 0 {
		return "(0 rows)"
	}
	nameWidth, cellWidth := widest(s.names, leastWidth), widest(slices.Concat(s.rows...), leastWidth)
	var lines []string
	for number, row := range s.rows {
		heading := "-RECORD " + strconv.Itoa(number)
		lines = append(lines, heading+strings.Repeat("-", max(0, nameWidth+cellWidth+5-len(heading))))
		for i, cell := range row {
			lines = append(lines, " "+s.names[i]+gap(s.names[i], nameWidth)+" | "+cell+gap(cell, cellWidth)+" ")
		}
	}
	return strings.Join(lines, "\n") + "\n" + s.footer()
}

func asHTML(s shown) string {
	line := func(tag string, row []string) string {
		return "<tr><" + tag + ">" + strings.Join(mapped(row, html.EscapeString), "</"+tag+"><"+tag+">") + "</" + tag + "></tr>\n"
	}
	body := strings.Join(mapped(s.rows, func(row []string) string { return line("td", row) }), "")
	text := "<table border='1'>\n" + line("th", s.names) + body + "</table>\n"
	if s.hasMore {
		text += s.footer() + "\n"
	}
	return text
}
