package document

import (
	"cmp"
	"slices"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/format"
	"github.com/flint/flint/format/csv"
	"github.com/flint/flint/format/json"
	"github.com/flint/flint/format/text"
	"github.com/flint/flint/internal/calendar"
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/internal/conf"
	"github.com/flint/flint/internal/kernel"
	"github.com/flint/flint/internal/lazy"
	"github.com/flint/flint/internal/variant"
	"github.com/flint/flint/internal/vector"
	"github.com/flint/flint/types"
)

const optionsDoc = " The options are a map of those that files of the format take."

func init() {
	declare.Register(declare.Function{
		Sig: "from_json(json STRING, schema ANY[, options ANY]) the type that schema names", Traits: declare.Strict,
		Doc:      "Reads JSON as a struct, array, map or variant. What is malformed gives NULLs." + optionsDoc,
		Examples: `from_json('{"a": 1, "b": [2]}', 'a INT, b ARRAY<INT>') => {1, [2]}`,
		Result:   resolveSchema(checkJSON), Compile: reading(json.NewCellReader),
	}, declare.Function{
		Sig: "from_csv(csv STRING, schema ANY[, options ANY]) the type that schema names", Traits: declare.Strict,
		Doc:      "Reads a record of CSV as a struct. What is malformed gives NULLs." + optionsDoc,
		Examples: "from_csv('1;tea', 'n INT, s STRING', map('sep', ';')) => {1, tea}",
		Result:   resolveSchema(checkCSV), Compile: reading(csv.NewCellReader),
	},
		writing("to_json(x STRUCT|ARRAY|MAP|VARIANT", "JSON", `to_json(named_struct('a', array(1))) => {"a":[1]}`,
			json.NewCellWriter),
		writing("to_csv(x STRUCT", "CSV", `to_csv(struct(1, 'a,b')) => 1,"a,b"`, csv.NewCellWriter),
		inferring("json", `schema_of_json('[{"a": 1}]') => ARRAY<STRUCT<a: BIGINT>>`, json.CellType),
		inferring("csv", "schema_of_csv('1,tea') => STRUCT<_c0: INT, _c1: STRING>", csv.CellType))
}

// optionsOf reads the map at a position, if the call has one there.
func optionsOf(call *builtin.Call, position int) (*format.Options, error) {
	values := map[string]string{}
	if position >= len(call.Args) {
		return format.NewOptions(values), nil
	}
	arg := call.Args[position]
	if arg.Type.Kind() != types.KindMap || arg.Constant == nil || arg.Constant.IsNull(0) {
		return nil, (format.ErrOption + ".NON_MAP_FUNCTION").Errorf("the options of %s must be a constant map", call.Function.Name)
	}
	for at, to := kernel.Range(arg.Constant, 0); at < to; at++ {
		if !arg.Type.Equal(types.Map(types.String, types.String)) || arg.Constant.Children[1].IsNull(at) {
			return nil, (format.ErrOption + ".NON_STRING_TYPE").Errorf("the options of %s must be strings", call.Function.Name)
		}
		values[string(arg.Constant.Children[0].Bytes(at))] = string(arg.Constant.Children[1].Bytes(at))
	}
	o := format.NewOptions(values)
	for _, name := range []string{"dateFormat", "timestampFormat", "timestampNTZFormat"} {
		if _, err := calendar.CompilePattern(o.Text(name, "")); err != nil {
			return nil, err
		}
	}
	return o, nil
}

func resolveSchema(check func(*builtin.Call, types.Type) error) func(*builtin.Call, []types.Type) (types.Type, error) {
	return func(call *builtin.Call, params []types.Type) (types.Type, error) {
		written, ok := declare.Text(call, 1)
		if !ok || params[1] != types.String {
			return types.Null, types.ErrorClass("INVALID_SCHEMA.NON_STRING_LITERAL").Errorf("the schema must be a constant string")
		}
		t, err := parseSchema(call.Env, written)
		if err == nil {
			err = checkNoTime(call, t)
		}
		_, optionsErr := optionsOf(call, 2)
		return t, cmp.Or(err, optionsErr, check(call, t))
	}
}

// parseSchema reads a type, a list of columns, or a type in Spark's JSON form.
func parseSchema(env *kernel.Env, written string) (types.Type, error) {
	const errSyntax types.ErrorClass = "PARSE_SYNTAX_ERROR"
	if trimmed := strings.TrimSpace(written); strings.HasPrefix(trimmed, "{") {
		var t format.JSONType
		if err := t.UnmarshalJSON([]byte(trimmed)); err != nil {
			return types.Null, errSyntax.Errorf("the schema is not a type in JSON: %w", err)
		}
		return t.Type, nil
	}
	t, err := env.ParseType(written)
	if err != nil {
		return types.Null, errSyntax.Errorf("the schema is neither a type nor a list of columns: %w", err)
	}
	return t, nil
}

func checkJSON(call *builtin.Call, t types.Type) error {
	if !t.IsNested() && t != types.Variant {
		return declare.Mismatch(call, "INVALID_JSON_SCHEMA", "the schema must be a struct, array, map or variant, not %s", t)
	} else if t.Kind() == types.KindMap && t.Key().Kind() != types.KindString {
		return declare.Mismatch(call, "INVALID_JSON_MAP_KEY_TYPE", "the keys of %s must be strings", t)
	}
	for _, field := range t.Fields() {
		if !field.Type.IsNested() {
			continue
		} else if err := checkJSON(call, field.Type); err != nil {
			return err
		}
	}
	return nil
}

// checkNoTime refuses a TIME, for which Spark's functions have no text.
func checkNoTime(call *builtin.Call, t types.Type) error {
	if !coerce.Holds(t, types.KindTime) {
		return nil
	}
	return types.ErrorClass("UNSUPPORTED_DATATYPE").Errorf(
		"%s does not take a TIME; use a STRING, and cast it", call.Function.Name)
}

func checkCSV(_ *builtin.Call, t types.Type) error {
	if t.Kind() != types.KindStruct {
		return types.ErrorClass("INVALID_SCHEMA.NON_STRUCT_TYPE").Errorf("the schema must be a struct, not %s", t)
	} else if slices.ContainsFunc(t.Fields(), func(f types.Field) bool { return f.Type.IsNested() }) {
		return types.ErrorClass("UNSUPPORTED_DATATYPE").Errorf("CSV cannot hold the nested fields of %s", t)
	} else if coerce.Holds(t, types.KindVariant) {
		return types.UnsupportedFeature.Errorf("a cell of CSV cannot be read as a VARIANT; read a STRING, and cast it")
	}
	return nil
}

func reading(newReader func(*vector.Vector, *format.Options, conf.Settings) text.CellReader) func(*builtin.Call) (kernel.Func, error) {
	return func(call *builtin.Call) (kernel.Func, error) {
		o, err := optionsOf(call, 2)
		if err != nil {
			return nil, err
		}
		values, settings := vector.New(call.Result), text.NewSettings("", o, call.Settings)
		read := newReader(values, o, call.Settings)
		if settings.Mode == text.DropMalformed {
			return nil, types.ErrorClass("PARSE_MODE_UNSUPPORTED").Errorf("the mode must be PERMISSIVE or FAILFAST")
		}
		corrupt := slices.Index(call.Result.Fields(), types.Field{Name: settings.CorruptColumn, Type: types.String})
		return func(args []*vector.Vector, n int, out *vector.Vector) error {
			kernel.Begin(args[:1], n, values)
			defer out.Reference(values)
			return kernel.Each(values, func(row int) error {
				switch wellFormed := read(args[0].Bytes(row), row); {
				case !wellFormed && settings.Mode == text.FailFast:
					return types.ErrorClass("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION").Errorf(
						"%.60q is not a %s; the mode PERMISSIVE gives NULLs instead", args[0].Bytes(row), call.Result)
				case corrupt < 0:
				case wellFormed:
					values.Children[corrupt].SetNull(row)
				default:
					values.Children[corrupt].SetBytes(row, args[0].Bytes(row))
					values.Children[corrupt].WritableNulls()[row] = false
				}
				return nil
			})
		}, o.Err()
	}
}

func writing(start, format, examples string, newWriter func(types.Type, *format.Options, conf.Settings) text.Appender) declare.Function {
	return declare.Function{
		Sig: start + "[, options ANY]) STRING", Traits: declare.Strict, Doc: "Writes x as " + format + "." + optionsDoc, Examples: examples,
		Result: func(call *builtin.Call, _ []types.Type) (types.Type, error) {
			if format == "CSV" && coerce.Holds(call.Args[0].Type, types.KindVariant) {
				return types.Null, declare.Mismatch(call, "UNSUPPORTED_INPUT_TYPE", "CSV cannot hold a variant")
			}
			_, err := optionsOf(call, 1)
			return types.String, cmp.Or(err, checkNoTime(call, call.Args[0].Type))
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			o, err := optionsOf(call, 1)
			if err != nil {
				return nil, err
			}
			write := newWriter(call.Args[0].Type, o, call.Settings)
			return variant.Checking(kernel.Text(func(dst []byte, args []*vector.Vector, row int) ([]byte, error) {
				dst = write(dst, args[0], row&args[0].Mask())
				if len(dst) == 0 {
					return nil, kernel.ErrNull
				}
				return dst, kernel.CheckLength(int64(len(dst)))
			})), o.Err()
		},
	}
}

func inferring(format, examples string, typeOf func([]byte, *format.Options, conf.Settings) (types.Type, error)) declare.Function {
	return declare.Function{
		Sig: "schema_of_" + format + "(sample CONSTANT STRING[, options ANY]) STRING", Examples: examples,
		Doc: "Returns the schema that from_" + format + " needs for a sample." + optionsDoc,
		Result: func(call *builtin.Call, _ []types.Type) (types.Type, error) {
			if _, ok := declare.Text(call, 0); !ok {
				return types.Null, declare.Mismatch(call, "UNEXPECTED_NULL", "the sample cannot be NULL")
			}
			if err := declare.Uncast(call, 0, types.String.Equal, "STRING"); err != nil {
				return types.Null, err
			}
			_, err := optionsOf(call, 1)
			return types.String, err
		},
		Compile: func(call *builtin.Call) (kernel.Func, error) {
			o, err := optionsOf(call, 1)
			if err != nil {
				return nil, err
			}
			t, err := typeOf(call.Args[0].Constant.Bytes(0), o, call.Settings)
			return kernel.Always(vector.ConstantText(types.String, SpellType(t))), cmp.Or(err, o.Err())
		},
	}
}

var plainName = lazy.Regexp(`^[a-zA-Z_]\w*$`)

// SpellName quotes a name only if it needs that.
func SpellName(name string) string {
	if plainName().MatchString(name) {
		return name
	}
	return "`" + strings.ReplaceAll(name, "`", "``") + "`"
}

// SpellType writes a type as Spark's DDL does.
func SpellType(t types.Type) string {
	//exhaustive:ignore any other type is spelled by its name
	switch t.Kind() {
	case types.KindArray:
		return "ARRAY<" + SpellType(t.Element()) + ">"
	case types.KindMap:
		return "MAP<" + SpellType(t.Key()) + ", " + SpellType(t.Element()) + ">"
	case types.KindStruct:
		var fields []string
		for _, field := range t.Fields() {
			fields = append(fields, SpellName(field.Name)+": "+SpellType(field.Type))
		}
		return "STRUCT<" + strings.Join(fields, ", ") + ">"
	}
	return strings.ToUpper(t.String())
}
