package folder

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/flint/flint/types"
)

// Spark 4.1.2 reads the same rows, where it has the feature.
func TestWhichFilesCount(t *testing.T) {
	added := func(name string) string { return `{"path":"file:///elsewhere/` + name + `","action":"add"}` + "\n" }
	for _, c := range []struct {
		path          string
		files         []string
		want, warning string
	}{
		{"a[!1].csv", []string{"a1.csv", "1", "a2.csv", "2", "a!.csv", "3"}, "<_c0:string> 3 / 2", ""},
		{"a[1!].csv", []string{"a1.csv", "1", "a2.csv", "2", "a!.csv", "3"}, "<_c0:string> 3 / 1", ""},
		{"", []string{"k=1/x/a.csv", "1", "k=2/a.csv", "2"}, "<_c0:string,k:int> 1|1 / 2|2", ""},
		{"", []string{"x/a.csv", "1", "a.csv", "2"}, "<_c0:string> 2", "x is skipped"},
		{"", []string{"_delta_log/0.json", "", "a.csv", "1"}, "DELTA_INVALID_FORMAT", ""},
		{"", []string{".hoodie/0.commit", "", "a.csv", "1"}, "UNSUPPORTED_FEATURE", ""},
		{"k=1", []string{"_delta_log/0.json", "", "k=1/a.csv", "1"}, "DELTA_INVALID_FORMAT", ""},
		{"", []string{"a b.csv", "1", "b.csv", "2", "c.csv", "3", "d.csv", "4", "_spark_metadata/0", "v1\n" + added("c.csv"),
			"_spark_metadata/1.compact", "v1\n" + added("a%20b.csv"), "_spark_metadata/2", "v1\n" + added("b.csv"),
			"_spark_metadata/.3.tmp", "v1\n" + added("d.csv")}, "<_c0:string> 1 / 2", ""},
		{"", []string{"a.csv", "1", "_spark_metadata/1", "v1\n" + added("a.csv")}, "FAILED_READ_FILE.NO_HINT", ""},
		{"a.csv.xz", []string{"a.csv.xz", "1"}, "CODEC_NOT_AVAILABLE", ""},
		{"a.csv.lz4", []string{"a.csv.lz4", "\x04\x22\x4d\x18 and more"}, "FAILED_READ_FILE.NO_HINT", ""},
		{"a.csv.snappy", []string{"a.csv.snappy", "\x00\x00\x00\x09\x00\x00"}, "FAILED_READ_FILE.NO_HINT", ""},
	} {
		got, warnings := show(t, Request{Format: "csv", Paths: []string{filepath.Join(folder(t, c.files...), c.path)}})
		if got != c.want || !strings.Contains(warnings, c.warning) {
			t.Errorf("%s of %q: got %s, with the warnings %q; want %s", c.path, c.files, got, warnings, c.want)
		}
	}
}

// The results are Spark 4.1.2's.
func TestOptionsAreHonouredOrWarnedOf(t *testing.T) {
	const mixed = "a,b\r\nc,d\ne,f\rg,h"
	for _, c := range []struct{ format, name, content, option, value, want, warning string }{
		{"csv", "a", mixed, "lineSep", "\n", "<_c0:string,_c1:string> a|b\r / c|d / e|f\rg", ""},
		{"csv", "a", mixed, "lineSep", "\r", "<_c0:string,_c1:string> a|b / \nc|d\ne / g|h", ""},
		{"csv", "a", "a,b\nx|c,d\r\n|", "lineSep", "|", "<_c0:string,_c1:string> a|b\nx / c|d\r\n", ""},
		{"json", "a", "{\"a\":1}|{\"a\":\n2}|", "lineSep", "|", "<a:bigint> 1 / 2", ""},
		{"json", "a", "{\"a\":\"/*\"} // it's\n/* b */{\"a\":\"\"}", "allowComments", "true", "<a:string> /* / ", ""},
		{"csv", "t=2024-01-01 00%3A00%3A00/a", "1", "timeZone", "Asia/Tokyo", "<_c0:string,t:timestamp> 1|2023-12-31 15:00:00", ""},
		{"csv", "a", "1", "haeder", "true", "<_c0:string> 1", "did you mean header?"},
		{"csv", "a", "1", "samplingRatio", "0.5", "<_c0:string> 1", "samplingRatio is ignored"},
		{"", "a.csv", "a\n1", "lineSep", "\n", "<a:bigint> 1", "lineSep is ignored"},
	} {
		got, warnings := show(t, Request{Format: c.format, Paths: []string{folder(t, c.name, c.content)},
			Options: map[string]string{c.option: c.value}, Settings: settings(t)})
		if got != c.want || !strings.Contains(warnings, c.warning) || c.warning == "" && warnings != "" {
			t.Errorf("%q with %s %q: got %q, with the warnings %q; want %q", c.content, c.option, c.value, got, warnings, c.want)
		}
	}
}

func TestEmptyFolderHasNoFormatToDetect(t *testing.T) {
	got, _ := show(t, Request{Paths: []string{t.TempDir()}, Schema: types.Schema{{Name: "a", Type: types.Int}}})
	if got != "UNABLE_TO_INFER_SCHEMA" {
		t.Errorf("got %s", got)
	}
}
