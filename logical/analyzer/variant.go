package analyzer

import (
	"github.com/flint/flint/internal/coerce"
	"github.com/flint/flint/logical"
	"github.com/flint/flint/logical/unresolved"
	"github.com/flint/flint/types"
)

const (
	errGroupType     types.ErrorClass = "GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE"
	errPartitionType                  = types.UnsupportedFeature + ".PARTITION_BY_VARIANT"
)

// variantPath resolves v:path.
func (a *analyzer) variantPath(n *unresolved.Call, s *scope) logical.Expr {
	args := a.exprs(n.Args, s)
	if t := args[0].Type(); a.err == nil && t != types.Variant {
		return a.fail("COLUMN_IS_NOT_VARIANT_TYPE", "a path after a colon needs a VARIANT, not %s; parse_json makes one", t)
	}
	return a.operator(n.Name, args...)
}

// pathName returns the name that an expression of the form v:path gives to its column, or nothing.
func pathName(e unresolved.Expr) string {
	if call, ok := e.(*unresolved.Call); ok && call.PathEnd != nil {
		return *call.PathEnd
	}
	return ""
}

// refuseVariants fails if a key holds a variant. Equal variants may differ in their bytes, so none is ever compared.
func (a *analyzer) refuseVariants(class types.ErrorClass, how string, keys ...logical.Expr) {
	for _, key := range keys {
		if coerce.Holds(key.Type(), types.KindVariant) {
			a.fail(class, "rows cannot be %s by a value of the type %s; cast it, as in v:name::string", how, key.Type())
		}
	}
}
