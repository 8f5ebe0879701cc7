package types

import (
	"slices"
	"strings"
	"sync"
)

// The first parameter of a string type is its place among collationBases, and the second is a set of these.
const (
	ignoresCase uint8 = 1 << iota
	ignoresAccents
	ignoresTrailingSpaces
)

// The places of the bases that are not locales. Those before unicodeBase take only _RTRIM.
const (
	indeterminateBase = 2
	unicodeBase       = 3
)

const locales = "" +
	"af am ar ar_SAU as az be bg bn bo br bs bs_Cyrl ca ceb chr cs cy da de de_AUT dsb dz ee el en en_USA eo es " +
	"et fa fa_AFG ff ff_Adlm fi fil fo fr fr_CAN fy ga gl gu ha haw he he_ISR hi hr hsb hu hy id id_IDN ig is " +
	"it ja ka kk kl km kn ko kok ku ky lb lij lkt ln lo lt lv mk ml mn mr ms mt my nb nb_NOR ne nl nn no nso om " +
	"or pa pa_Guru pa_Guru_IND pl ps pt ro ru sa se si sk sl smn sq sr sr_Cyrl sr_Cyrl_BIH sr_Cyrl_MNE " +
	"sr_Cyrl_SRB sr_Latn sr_Latn_BIH sr_Latn_SRB st sv sw ta te th tk tn to tr ug uk ur uz vi wae wo xh yi yo " +
	"zh zh_Hans zh_Hans_CHN zh_Hans_SGP zh_Hant zh_Hant_HKG zh_Hant_MAC zh_Hant_TWN zu"

var collationBases = sync.OnceValue(func() []string {
	return strings.Fields("UTF8_BINARY UTF8_LCASE null UNICODE " +
		locales)
})

// IndeterminateString is the type of a string that was made of columns with different collations. It cannot be compared
// or stored until COLLATE gives it one.
var IndeterminateString = Type{kind: KindString, first: indeterminateBase}

// Collated returns STRING COLLATE name, for a name such as UTF8_LCASE or de_CI_AI, in any case. UTF8_BINARY gives
// String.
func Collated(name string) (Type, error) {
	t := String
	base := strings.ToUpper(name)
	var decided uint8
	for {
		at := strings.LastIndexByte(base, '_')
		trait, isSet := collationSuffix(base[at+1:])
		if at < 0 || trait == 0 || decided&trait != 0 {
			break
		}
		decided |= trait
		if isSet {
			t.second |= trait
		}
		base = base[:at]
	}
	place := slices.IndexFunc(collationBases(), func(known string) bool { return strings.EqualFold(known, base) })
	if place < 0 || place == indeterminateBase || place < unicodeBase && decided&^ignoresTrailingSpaces != 0 {
		return Null, ErrorClass("COLLATION_INVALID_NAME").Errorf("there is no collation %q; collations() lists them",
			name)
	}
	t.first = uint8(place)
	return t, nil
}

func collationSuffix(suffix string) (trait uint8, isSet bool) {
	switch suffix {
	case "CI", "CS":
		return ignoresCase, suffix == "CI"
	case "AI", "AS":
		return ignoresAccents, suffix == "AI"
	case "RTRIM":
		return ignoresTrailingSpaces, true
	}
	return 0, false
}

// Collations returns the names of all collations.
func Collations() []string {
	var names []string
	for place := range collationBases() {
		for traits := range 2 * ignoresTrailingSpaces {
			if place >= unicodeBase || place != indeterminateBase && traits&^ignoresTrailingSpaces == 0 {
				names = append(names, Type{kind: KindString, first: uint8(place), second: traits}.Collation())
			}
		}
	}
	return names
}

// Collation returns the name of a string type's collation.
func (t Type) Collation() string {
	name := collationBases()[t.first]
	for i, suffix := range []string{"_CI", "_AI", "_RTRIM"} {
		if t.second&(1<<i) != 0 {
			name += suffix
		}
	}
	return name
}

// HasCollation reports whether t is a string with a collation other than UTF8_BINARY, or holds one at any depth.
func (t Type) HasCollation() bool {
	return t.first|t.second != 0 && (t.kind == KindString || t.nested != nil)
}

// WithoutCollations returns t with String for each of its strings.
func (t Type) WithoutCollations() Type {
	switch {
	case !t.HasCollation():
		return t
	case t.kind == KindString:
		return String
	}
	fields := slices.Clone(t.Fields())
	for i := range fields {
		fields[i].Type = fields[i].Type.WithoutCollations()
	}
	return nestedType(t.kind, fields)
}

// nestedType notes in the first parameter whether a part has a collation, so that asking costs nothing.
func nestedType(kind Kind, fields Schema) Type {
	t := Type{kind: kind, nested: &fields}
	if slices.ContainsFunc(fields, func(f Field) bool { return f.Type.HasCollation() }) {
		t.first = 1
	}
	return t
}
