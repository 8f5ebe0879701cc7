package shell

import "testing"

func TestViewNamesOfURLs(t *testing.T) {
	for path, want := range map[string]string{
		"s3://lake/sales/":        "sales",
		"s3://lake/logs/*/*.json": "logs",
		"s3://lake/*.csv":         "lake",
		"s3://*/a.csv":            "data",
		"https://me:pw@host/Sales%202024.csv.gz?sig=a/b": "sales_2024",
		"https://me:pw@host?sig=a":                       "host",
	} {
		if got := viewName(path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
