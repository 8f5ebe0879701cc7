package excel

import "testing"

func TestNumberFormats(t *testing.T) {
	for want, codes := range map[kind][]string{
		blank: {
			"General", "0", "0.00", "0%", "0.00E+00", "##0.0E+0", "# ?/?", "@", `#,##0 "days"`, `0.0\ \m`, "[Red]0;[Blue]-0", `"yes";;"no"`,
			`_-* #,##0.00\ [$€-407]_-;\-* #,##0.00\ [$€-407]_-`, "[$USD] #,##0", "#,##0 DM", `General" h"`, "[DBNum1][$-804]General", "00.0",
		},
		code: {"00000", `00000\-0000`, "000-00-0000", `"No. "000`},
		date: {
			"d/m/yy", "DD.MM.YYYY", `[$-F800]dddd\,\ mmmm\ dd\,\ yyyy`, `yyyy"年"m"月"d"日"`, `[$-411]ggge"年"m"月"`, "mmm", "[$-D07041E]bbbb", "yyyy-mm-dd;@",
		},
		timestamp: {"yyyy-mm-dd hh:mm:ss.000", "m/d/yy h:mm AM/PM", `yyyy\-mm\-dd\Thh:mm`},
		timeOfDay: {"h:mm", "hh:mm:ss.00", "[$-F400]h:mm:ss AM/PM", `h"時"mm"分"`},
		duration:  {"[h]:mm", "[HH]:MM:SS", "[mm]:ss", "[s]", "mm:ss.0", "[Red][h]:mm"},
	} {
		for _, formatCode := range codes {
			if got := parseNumberFormat(formatCode).kind; got != want {
				t.Errorf("%s is of kind %d, want %d", formatCode, got, want)
			}
		}
	}
}

func withSettings(b book, settings string) book {
	b.settings = settings
	return b
}

// Day 45322 is 2024-01-31: 2024 starts 124 years and 31 of Excel's leap days after day 1.
func TestValues(t *testing.T) {
	const uncomputed = `a|b / 1|<c><f>A2</f><v>0</v></c> / 2|<c><f>A3</f></c>`
	shared := grid(`a / <c t="s"><v>0</v></c> / <c t="s"><v>1</v></c> / <c t="inlineStr"><is><r><t>in</t></r><r><t>line</t></r></is></c>`)
	shared.shared = `<si><r><t>東</t></r><r><t>京</t></r><rPh><t>トウキョウ</t></rPh></si><si><t>_x0041__x005F_x0042__xD83D__xDE00_</t></si>`
	expectAll(t, map[string]example{
		"built-in dates": {grid("a|b|c|d / 45322@#14|45322@#31|45322.75@#22|0.5@#21"), "",
			"a:date|b:date|c:timestamp_ntz|d:string / 2024-01-31|2024-01-31|2024-01-31 18:00:00|12:00:00", ""},
		"a format that hides the time or the day": {grid("a|b / 45322@#14|45322.25@h:mm / 45322.3333333333@#14|45322@h:mm"), "",
			"a:timestamp_ntz|b:timestamp_ntz / 2024-01-31 00:00:00|2024-01-31 06:00:00 / 2024-01-31 08:00:00|2024-01-31 00:00:00", ""},
		"1900": {grid("n|a / 1|1@#14 / 2|59@#14 / 3|60@#14 / 4|61@#14 / 5|0@#14 / 6|20240131@#14"), "",
			"n:bigint|a:date / 1|1900-01-01 / 2|1900-02-28 / 3| / 4|1900-03-01 / 5| / 6|", "B4 holds 60 as a date, which is read as NULL"},
		"1904": {withSettings(grid("a|b / 0@#14|-0.5@#46 / 43860@#14|1@#46"), `<workbookPr date1904="1"/>`), "schemaHints => 'b STRING'",
			"a:date|b:string / 1904-01-01|-12:00:00 / 2024-01-31|24:00:00", ""},
		"before 1900 in LibreOffice": {withSettings(grid("a / 2@#14 / -1@#14"), `<fileVersion appName="Calc"/>`), "",
			"a:date / 1900-01-01 / 1899-12-29", ""},
		"times that pass a day": {grid("a / 0.25@h:mm / 1.5@h:mm"), "",
			"a:interval day to second / INTERVAL '0 06:00:00' DAY TO SECOND / INTERVAL '1 12:00:00' DAY TO SECOND", ""},
		"dates as ISO text": {grid(`a|b / <c t="d"><v>2024-01-31</v></c>|<c t="d"><v>2024-01-31T08:00:00.4999999Z</v></c>`), "",
			"a:date|b:timestamp_ntz / 2024-01-31|2024-01-31 08:00:00.5", ""},
		"values and not their display": {grid("a|b / 0.125@0%|1234.567@[$$-409]#,##0"), "", "a:double|b:double / 0.125|1234.567", ""},
		"noise":                        {grid("a|b / 0.30000000000000004|2.9999999999999996 / 1.1000000000000001|1E+3"), "", "a:double|b:bigint / 0.3|3 / 1.1|1000", ""},
		"long whole numbers":           {grid("a / 9007199254740993"), "", "a:bigint / 9007199254740993", ""},
		"lost digits":                  {grid("a / 4.11111111111111E+15"), "", "a:bigint / 4111111111111110", "A2 holds 4111111111111110, and Excel keeps"},
		"codes":                        {grid("a|b / 501@00000|'007 / 90210|'120"), "", "a:string|b:string / 00501|007 / 90210|120", ""},
		"strings":                      {shared, "", "a:string / 東京 / A_x0042_😀 / inline", ""},
		"errors":                       {grid(`a|b / x|<c t="e"><v>#DIV/0!</v></c> / y|2`), "", "a:string|b:bigint / x| / y|2", "B2 holds #DIV/0!"},
		"text among numbers":           {grid("k|a / w|1 / x|'2.5 / y|n/a / z|4"), "", "k:string|a:double / w|1.0 / x|2.5 / y| / z|4.0", ""},
		"a mixed column":               {grid("a / 1 / '02 / 3 / 4"), "", "a:string / 1 / 02 / 3 / 4", "\"02\" in A3 is unlike other values in the column a"},
		"dates and numbers": {grid("a / 45322@#14 / 45323 / 45324@#14 / 45325@#14"), "",
			"a:string / 2024-01-31 / 45323 / 2024-02-02 / 2024-02-03", "\"45323\" in A3 is unlike"},
		"numbers as text": {grid("a / '9 / '10"), "", "a:string / 9 / 10", "schemaHints => '`a` BIGINT')"},
		"hints": {grid("a|b|c|d / 45322|31.01.2024|1.234,5|501@00000 / 45323@#14|45323@#14|0.10000000000000001|7"),
			"header => true, schemaHints => 'a DATE, b DATE, c DECIMAL(9, 2), d INT'",
			"a:date|b:date|c:decimal(9,2)|d:int / 2024-01-31|2024-01-31|1234.50|501 / 2024-02-01|2024-02-01|0.10|7", ""},
		"a hint that would cut":   {grid("a / 1.5"), "schemaHints => 'a INT'", "", `"1.5" in A2 cannot be read as int`},
		"a doubtful comma":        {grid("a / 1,5"), "schemaHints => 'a DECIMAL(9, 2)'", "", "decimalSeparator"},
		"a stated comma":          {grid("a / 1,5"), "schemaHints => 'a DOUBLE', decimalSeparator => ','", "a:double / 1.5", ""},
		"a doubtful order":        {grid("a / 01/02/2024"), "schemaHints => 'a DATE'", "", "dateFormat"},
		"a stated order":          {grid("a / 01/02/2024"), "schemaHints => 'a DATE', dateFormat => 'd/M/yyyy'", "a:date / 2024-02-01", ""},
		"a formula with no value": {grid(uncomputed), "", "", "the formula in B3 was saved without being computed"},
		"a formula with a false 0": {withSettings(grid(uncomputed), `<calcPr fullCalcOnLoad="1"/>`), "", "",
			"the formula in B2 was saved without being computed"},
		"formulas as they were saved": {grid(uncomputed), "uncomputedFormulas => 'keep'", "a:bigint|b:bigint / 1|0 / 2|", ""},
	})
}
