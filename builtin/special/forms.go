package special

import (
	"math"
	"strings"

	"github.com/flint/flint/builtin"
	"github.com/flint/flint/builtin/declare"
	"github.com/flint/flint/types"
)

const many = math.MaxInt

// form is what the analyzer must know of a function without a kernel.
type form struct {
	least, most int
	isCast      bool
	target      types.Type
}

// forms is filled at start-up, by name.
var forms = map[string]form{}

// Takes reports whether a function of the kind builtin.Special takes a number of arguments.
func Takes(f *builtin.Function, args int) bool {
	return args >= forms[f.Name].least && args <= forms[f.Name].most
}

// CastTarget returns the type that a function such as int(x) casts to, if it is one of those.
func CastTarget(f *builtin.Function) (types.Type, bool) {
	return forms[f.Name].target, forms[f.Name].isCast
}

func add(names string, f form, sig, doc, examples string) {
	name, aliases, _ := strings.Cut(names, " ")
	forms[name] = f
	declare.Register(declare.Function{Name: name, Aliases: aliases, Kind: builtin.Special, Sig: sig, Doc: doc, Examples: examples})
}

func takes(least, most int) form { return form{least: least, most: most} }

func init() {
	add("coalesce", takes(1, many), "coalesce(x, ...)", "Returns the first argument that is not NULL.", "coalesce(NULL, 1, 2) => 1")
	add("ifnull nvl", takes(2, 2), "ifnull(x, otherwise)", "Returns x, unless it is NULL.", "ifnull(NULL, 2) => 2")
	add("nvl2", takes(3, 3), "nvl2(x, present, absent)", "Returns absent if x is NULL, and otherwise present.", "nvl2(NULL, 1, 2) => 2")
	add("nullif", takes(2, 2), "nullif(x, y)", "Returns NULL if x equals y, and otherwise x.", "nullif(2, 2) => NULL")
	add("nullifzero", takes(1, 1), "nullifzero(x)", "Returns NULL if x is 0, and otherwise x.", "nullifzero(0) => NULL")
	add("zeroifnull", takes(1, 1), "zeroifnull(x)", "Returns 0 if x is NULL, and otherwise x.", "zeroifnull(NULL) => 0")
	add("if", takes(3, 3), "if(condition, then, otherwise)", "Chooses by a condition; NULL counts as false.", "if(1 < 2, 'a', 'b') => a")
	add("when", takes(2, many), "CASE WHEN condition THEN result ... [ELSE otherwise] END",
		"Returns the result of the first condition that is true.", "CASE WHEN 1 > 2 THEN 'a' ELSE 'b' END => b")
	add("case", takes(0, many), "CASE x WHEN value THEN result ... [ELSE otherwise] END",
		"Returns the result of the first value that x equals.", "CASE 2 WHEN 1 THEN 'a' WHEN 2 THEN 'b' END => b")
	add("isnull", takes(1, 1), "isnull(x)", "Tells whether x is NULL.", "isnull(1) => false")
	add("isnotnull", takes(1, 1), "isnotnull(x)", "Tells whether x is not NULL.", "isnotnull(1) => true")
	add("equal_null", takes(2, 2), "equal_null(a, b)", "Returns a <=> b.", "equal_null(NULL, NULL) => true")
	add("not !", takes(1, 1), "NOT condition", "Negates a condition.", "NOT true => false")
	add("and", takes(2, 2), "a AND b", "Tells whether both hold. It is false if either is, even beside NULL.", "false AND NULL => false")
	add("or", takes(2, 2), "a OR b", "Tells whether either holds. It is true if either is, even beside NULL.", "true OR NULL => true")
	add("in", takes(1, many), "x IN (value, ...)", "Tells whether x equals one of the values.", "2 IN (1, 2) => true\n3 IN (1, NULL) => NULL")
	add("between", takes(3, 3), "x BETWEEN low AND high", "Returns x >= low AND x <= high.", "2 BETWEEN 1 AND 2 => true")
	add("= ==", takes(2, 2), "a = b", "Tells whether a equals b. NaN equals itself.", "1 = 1.0 => true")
	add("<> !=", takes(2, 2), "a <> b", "Tells whether a differs from b.", "1 <> 2 => true")
	add("<", takes(2, 2), "a < b", "Tells whether a sorts before b.", "'a' < 'b' => true")
	add("<=", takes(2, 2), "a <= b", "Tells whether a sorts before b, or equals it.", "2 <= 2 => true")
	add(">", takes(2, 2), "a > b", "Tells whether a sorts after b.", "2 > 2 => false")
	add(">=", takes(2, 2), "a >= b", "Tells whether a sorts after b, or equals it.", "2 >= 2 => true")
	add("<=>", takes(2, 2), "a <=> b", "Is a = b, where NULL is a value like any other.", "1 <=> NULL => false")
	add("cast", takes(0, many), "CAST(x AS type)", "Converts a value. TRY_CAST gives NULL where this fails.", "CAST('7' AS INT) => 7")
	add("typeof", takes(1, 1), "typeof(x) STRING", "Returns the name of the type of x.", "typeof(1.5) => decimal(2,1)")
	add("collate", takes(2, 2), "collate(str STRING, collation CONSTANT STRING) STRING",
		"Returns str COLLATE collation: the same text, which is compared, sorted and searched by that collation.",
		"collate('Oslo', 'UTF8_LCASE') = 'OSLO' => true\n'é' COLLATE UNICODE_CI_AI = 'E' => true")
	add("collation", takes(1, 1), "collation(str STRING) STRING", "Returns the full name of the collation of str.",
		"collation('a' COLLATE de_ci) => SYSTEM.BUILTIN.de_CI")
	add("grouping", takes(1, 1), "grouping(key) TINYINT", "Returns 1 if the row's grouping set leaves the key out, and otherwise 0.",
		"SELECT grouping(x) FROM VALUES 7 AS t(x) GROUP BY ROLLUP (x) HAVING x IS NULL => 1")
	add("grouping_id", takes(0, many), "grouping_id([keys...]) BIGINT", "Returns the grouping of each key, as the bits of one number.",
		"SELECT grouping_id() FROM VALUES (7, 8) AS t(x, y) GROUP BY ROLLUP (x, y) HAVING x IS NULL => 3")
	add("input_file_name", takes(0, 0), "input_file_name() STRING", "Returns the path of the file that a row is from, if any.",
		"length(input_file_name()) => 0")
	add("current_database current_schema", takes(0, 0), "current_database() STRING",
		"Returns the database in which names are looked up.", "current_database() => default")
	add("current_catalog", takes(0, 0), "current_catalog() STRING", "Returns the name of the current catalog.", "current_catalog() => spark_catalog")
	add("current_user user session_user", takes(0, 0), "current_user() STRING", "Returns the name of the user.", "typeof(current_user()) => string")

	for _, t := range []types.Type{
		types.Boolean, types.TinyInt, types.SmallInt, types.Int, types.BigInt, types.Float, types.Double, types.Decimal(10, 0),
		types.String, types.Binary, types.Date, types.Timestamp, types.Time(types.MaxTimePrecision),
	} {
		name, _, _ := strings.Cut(t.String(), "(")
		add(name, form{least: 1, most: 1, isCast: true, target: t}, name+"(x)",
			"Returns CAST(x AS "+strings.ToUpper(name)+").", "typeof("+name+"(NULL)) => "+t.String())
	}
}
