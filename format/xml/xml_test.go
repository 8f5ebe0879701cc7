package xml

import (
	"errors"
	"strings"
	"testing"

	"github.com/flint/flint/format"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/vector"
)

func TestOnlyPlainDocumentsAreRead(t *testing.T) {
	path, err := CompilePath("a", "string")
	if err != nil {
		t.Fatal(err)
	}
	for _, document := range []string{
		`<!DOCTYPE a [<!ENTITY e SYSTEM "xml_test.go">]><a>&e;</a>`, `<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>`,
		strings.Repeat("<a>", maxDepth+1) + strings.Repeat("</a>", maxDepth+1), "<a></b>", "<a/>x",
	} {
		if got, err := Evaluate[string](path, []byte(document)); !errors.Is(err, errDocument) {
			t.Errorf("%.60s gives %q and %v", document, got, err)
		}
	}
}

// A document is read as the type that it was found to have, and what is then written is XML.
func FuzzDocument(f *testing.F) {
	f.Add([]byte(`<p k="1">t<a>1</a><a j="&lt;">2.5</a><b><c/><![CDATA[x]]></b><!-- c --></p>`))
	f.Fuzz(func(t *testing.T, data []byte) {
		o := format.NewOptions(nil)
		found, err := CellType(data, o, conf.Settings{})
		if err != nil {
			return
		}
		v := vector.New(found)
		v.Reset(1)
		NewCellReader(v, o, conf.Settings{})(data, 0)
		written, err := NewWriter(o, conf.Settings{}).Append(nil, v, 0)
		// Go's reader has the names of an older edition of XML, which are fewer.
		_, parseErr := parse(written, false)
		if err == nil && parseErr != nil && !strings.Contains(parseErr.Error(), "name") {
			t.Fatalf("%q is not XML: %v", written, parseErr)
		}
	})
}
