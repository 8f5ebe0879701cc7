package excel

import "testing"

func TestFindingTheTable(t *testing.T) {
	const (
		body     = "k|n / x|1 / y|2"
		want     = "k:string|n:bigint / x|1 / y|2"
		stacked  = body + " /  / More / city|size / p|3 / q|4"
		regions  = "region|city|n / North|Oslo|1 / unseen|Bergen|2 / South|Lima|3"
		regioned = "region:string|city:string|n:bigint / North|Oslo|1 / "
	)
	expectAll(t, map[string]example{
		"blank rows and margins": {grid(" /  / |k|n /  / |x|1 / | | / |y|2"), "", want, ""},
		"a title":                {grid("Sales / " + body), "", want, `"Sales" in row 1 is skipped as a title`},
		"a title with a date": {grid("Sales / Printed|45322@#14 /  / k|m|n / x|a|1 / y|b|2"), "",
			"k:string|m:string|n:bigint / x|a|1 / y|b|2", "in row 1 (and 1 more) is skipped as a title"},
		"a title above text":     {grid("Staff /  / a|b / x|y"), "", "a:string|b:string / x|y", "skipped as a title"},
		"a range":                {grid("Sales /  / z|k|n|z / z|x|1 / z|y|2 / z|z|9"), "range => '$b$3:C5'", want, ""},
		"a range's first cell":   {grid("Sales / " + body), "range => 'A2'", want, ""},
		"a range that is none":   {grid(body), "range => 'C3:A1'", "", "INVALID_OPTIONS"},
		"a range with no cells":  {grid(body), "range => 'D1'", "", "has no cells"},
		"pandas' unnamed index":  {grid("|n / 0|5 / 1|6"), "", "_c0:bigint|n:bigint / 0|5 / 1|6", ""},
		"repeated and odd names": {grid("a|A||unit\nprice  / 1|2|3|4"), "", "a:bigint|A_1:bigint|_c2:bigint|unit price:bigint / 1|2|3|4", ""},
		"years":                  {grid("k|2023|2024 / x|1|2"), "", "k:string|2023:bigint|2024:bigint / x|1|2", ""},
		"months":                 {grid("k|45292@mmm-yy / x|1"), "", "k:string|2024-01-01:bigint / x|1", ""},
		"no header":              {grid("x|1 / y|2"), "", "_c0:string|_c1:bigint / x|1 / y|2", "row 1 is read as data"},
		"a header of numbers":    {grid("k|1 / y|2"), "header => true", "k:string|1:bigint / y|2", ""},
		"no header, as stated":   {grid("a|b"), "header => false", "_c0:string|_c1:string / a|b", ""},
		"only a header":          {grid("a|b"), "", "a:string|b:string", ""},
		"a header again":         {grid(body + " / k|n / z|3 / z|4"), "", want + " / z|3 / z|4", "such as row 4, are skipped"},
		"units":                  {grid("a|b / kg|m / 1|2 / 3|4"), "", "", "row 2 looks like units or a second header"},
		"two rows of names": {grid("k|Q1|| / |Jan|Feb|Mar / x|1|2|3 / y|4|5|6", "A1:A2", "B1:D1"), "",
			"k:string|Jan:bigint|Feb:bigint|Mar:bigint / x|1|2|3 / y|4|5|6", "skipped as a title"},
		"another table below":  {grid(stacked), "", "", "range => '1:3')"},
		"the first of two":     {grid(stacked), "range => '1:3'", want, ""},
		"another table beside": {grid("k||n / x||1 / y||2"), "", want, "the empty column B is skipped"},
		"a note":               {grid(body + " /  / Source: a guess"), "", want, "in row 5 is skipped as a note"},
		"totals":               {grid(body + " / Total|3"), "", "", "totalsRow => 'skip')"},
		"totals by formula":    {grid(body + " / |<c><f>SUM(B2:B3)</f><v>3</v></c>"), "", "", "row 4 looks like totals"},
		"subtotals": {grid("k|n / x|1 / x Total|<c><f>SUBTOTAL(9,B2:B2)</f><v>1</v></c> / y|2 / |<c><f>SUBTOTAL(109,T[n])</f><v>3</v></c>"),
			"totalsRow => 'skip'", want, ""},
		"totals that are kept": {grid(body + " / Total|3"), "totalsRow => 'keep'", want + " / Total|3", ""},
		"a running sum":        {grid("a|b / 1|<c><f>SUM(A$2:A2)</f><v>1</v></c>"), "", "a:bigint|b:bigint / 1|1", ""},
		"hidden rows":          {grid("k|n / ~x|1 / y|2"), "", want, "such as row 2, are read too"},
		"hidden rows, skipped": {grid(body + " / ~z|3"), "hiddenRows => 'skip'", want, ""},
		"merged":               {grid(regions, "A2:A3"), "", "", "the cells A2:A3 are merged"},
		"merged, filled":       {grid(regions, "A2:A3"), "mergedCells => 'fill'", regioned + "North|Bergen|2 / South|Lima|3", ""},
		"merged, first":        {grid(regions, "A2:A3"), "mergedCells => 'first'", regioned + "|Bergen|2 / South|Lima|3", ""},
		"a schema":             {grid(body), "schema => 'p STRING, q INT'", "p:string|q:int / x|1 / y|2", ""},
		"too short a schema":   {grid(body), "schema => 'n INT'", "", "has 2 columns, and the schema 1"},
	})
}
