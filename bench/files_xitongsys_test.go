package bench

import (
	"reflect"
	"testing"

	"github.com/xitongsys/parquet-go-source/local"
	"github.com/xitongsys/parquet-go/reader"
	"github.com/xitongsys/parquet-go/writer"
)

// everyType has the layout that Flint writes, in which everything may be NULL.
type everyType struct {
	B      *bool              `parquet:"name=b, type=BOOLEAN, repetitiontype=OPTIONAL"`
	T      *int32             `parquet:"name=t, type=INT32, convertedtype=INT_8, repetitiontype=OPTIONAL"`
	S      *int32             `parquet:"name=s, type=INT32, convertedtype=INT_16, repetitiontype=OPTIONAL"`
	I      *int32             `parquet:"name=i, type=INT32, repetitiontype=OPTIONAL"`
	L      *int64             `parquet:"name=l, type=INT64, encoding=DELTA_BINARY_PACKED, repetitiontype=OPTIONAL"`
	F      *float32           `parquet:"name=f, type=FLOAT, repetitiontype=OPTIONAL"`
	D      *float64           `parquet:"name=d, type=DOUBLE, repetitiontype=OPTIONAL"`
	Small  *int32             `parquet:"name=small, type=INT32, convertedtype=DECIMAL, precision=4, scale=2, repetitiontype=OPTIONAL"`
	Middle *int64             `parquet:"name=middle, type=INT64, convertedtype=DECIMAL, precision=13, scale=3, repetitiontype=OPTIONAL"`
	Large  *string            `parquet:"name=large, type=FIXED_LEN_BYTE_ARRAY, length=16, convertedtype=DECIMAL, precision=20, scale=0, repetitiontype=OPTIONAL"`
	Str    *string            `parquet:"name=str, type=BYTE_ARRAY, convertedtype=UTF8, encoding=PLAIN_DICTIONARY, repetitiontype=OPTIONAL"`
	Bin    *string            `parquet:"name=bin, type=BYTE_ARRAY, repetitiontype=OPTIONAL"`
	Day    *int32             `parquet:"name=day, type=INT32, convertedtype=DATE, repetitiontype=OPTIONAL"`
	At     *int64             `parquet:"name=at, type=INT64, logicaltype=TIMESTAMP, logicaltype.isadjustedtoutc=true, logicaltype.unit=MICROS, repetitiontype=OPTIONAL"`
	Wall   *int64             `parquet:"name=wall, type=INT64, logicaltype=TIMESTAMP, logicaltype.isadjustedtoutc=false, logicaltype.unit=MICROS, repetitiontype=OPTIONAL"`
	A      *[]*int32          `parquet:"name=a, type=LIST, valuetype=INT32, repetitiontype=OPTIONAL"`
	M      *map[string]*int32 `parquet:"name=m, type=MAP, keytype=BYTE_ARRAY, keyconvertedtype=UTF8, valuetype=INT32, repetitiontype=OPTIONAL"`
	R      *inner             `parquet:"name=r, repetitiontype=OPTIONAL"`
}

type inner struct {
	X *int32 `parquet:"name=x, type=INT32, repetitiontype=OPTIONAL"`
}

func TestParquetWithXitongsys(t *testing.T) {
	const inSQL = `SELECT true b, -128Y t, -300S s, -70000 i, 5000000000 l, 1.5F f, 0.1D d, -12.34 small, -1234567890.123 middle,
		18446744073709551617 large, 'Zürich' str, X'00FF' bin, DATE'1969-12-31' day, TIMESTAMP'1970-01-01 00:00:01.000001' at,
		TIMESTAMP_NTZ'1969-12-31 23:59:59.5' wall, array(1, NULL) a, map('k', 2) m, named_struct('x', 3) r`
	const rowsInSQL = "SELECT v.* FROM range(2) LEFT JOIN (" + inSQL + ") v ON id = 0 ORDER BY id"
	rows := []everyType{{
		new(true), new(int32(-128)), new(int32(-300)), new(int32(-70000)), new(int64(5000000000)), new(float32(1.5)), new(0.1),
		new(int32(-1234)), new(int64(-1234567890123)), new("\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00\x00\x00\x00\x00\x01"),
		new("Zürich"), new("\x00\xff"), new(int32(-1)), new(int64(1000001)), new(int64(-500000)),
		&[]*int32{new(int32(1)), nil}, &map[string]*int32{"k": new(int32(2))}, &inner{new(int32(3))},
	}, {}}
	p := openPeers(t)

	out, err := local.NewLocalFileWriter(p.dir + "/theirs.parquet")
	p.check(err)
	w, err := writer.NewParquetWriter(out, new(everyType), 1)
	p.check(err)
	for _, row := range rows {
		p.check(w.Write(row))
	}
	p.check(w.WriteStop())
	p.check(out.Close())
	const summary = "SELECT sort_array(collect_list(typeof(struct(*)) || string(struct(* EXCEPT (bin), hex(bin))))) FROM "
	if got, want := p.askFlint(summary+"'$DIR/theirs.parquet'"), p.askFlint(summary+"("+rowsInSQL+")"); got != want {
		t.Errorf("Flint read\n%s, want\n%s", got, want)
	}

	p.inFlint("COPY (" + rowsInSQL + ") TO '$DIR/ours.parquet'")
	in, err := local.NewLocalFileReader(p.dir + "/ours.parquet")
	p.check(err)
	r, err := reader.NewParquetReader(in, new(everyType), 1)
	p.check(err)
	got := make([]everyType, r.GetNumRows())
	p.check(r.Read(&got))
	r.ReadStop()
	if p.check(in.Close()); !reflect.DeepEqual(got, rows) {
		t.Errorf("xitongsys read %+v", got)
	}
}
