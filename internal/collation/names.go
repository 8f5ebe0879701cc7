package collation

import (
	"slices"
	"strings"

	"github.com/flint/flint/types"
)

// Schema is where all collations are.
const Schema = "SYSTEM.BUILTIN"

// Named returns the string type for the name of a collation, which may start with its Schema.
func Named(parts []string) (types.Type, error) {
	last := len(parts) - 1
	if last > 0 && !strings.EqualFold(strings.Join(parts[:last], "."), Schema) {
		return types.Collated(strings.Join(parts, "."))
	}
	return types.Collated(parts[last])
}

// FullName returns the name of a string type's collation, with its Schema.
func FullName(t types.Type) string {
	if t == types.IndeterminateString {
		return t.Collation()
	}
	return Schema + "." + t.Collation()
}

// IsIndeterminate reports whether t is or holds types.IndeterminateString.
func IsIndeterminate(t types.Type) bool {
	return t == types.IndeterminateString ||
		t.HasCollation() && slices.ContainsFunc(t.Fields(), func(f types.Field) bool { return IsIndeterminate(f.Type) })
}

// englishNames gives the languages and countries in the names of collations.
const englishNames = ";af=Afrikaans;am=Amharic;ar=Arabic;SAU=Saudi Arabia;as=Assamese;az=Azerbaijani" +
	";be=Belarusian;bg=Bulgarian;bn=Bangla;bo=Tibetan;br=Breton;bs=Bosnian;ca=Catalan;ceb=Cebuano;chr=Cherokee" +
	";cs=Czech;cy=Welsh;da=Danish;de=German;AUT=Austria;dsb=Lower Sorbian;dz=Dzongkha;ee=Ewe;el=Greek;en=English" +
	";USA=United States;eo=Esperanto;es=Spanish;et=Estonian;fa=Persian;AFG=Afghanistan;ff=Fula;fi=Finnish" +
	";fil=Filipino;fo=Faroese;fr=French;CAN=Canada;fy=Western Frisian;ga=Irish;gl=Galician;gu=Gujarati;ha=Hausa" +
	";haw=Hawaiian;he=Hebrew;ISR=Israel;hi=Hindi;hr=Croatian;hsb=Upper Sorbian;hu=Hungarian;hy=Armenian" +
	";id=Indonesian;IDN=Indonesia;ig=Igbo;is=Icelandic;it=Italian;ja=Japanese;ka=Georgian;kk=Kazakh" +
	";kl=Kalaallisut;km=Khmer;kn=Kannada;ko=Korean;kok=Konkani;ku=Kurdish;ky=Kyrgyz;lb=Luxembourgish;lij=Ligurian" +
	";lkt=Lakota;ln=Lingala;lo=Lao;lt=Lithuanian;lv=Latvian;mk=Macedonian;ml=Malayalam;mn=Mongolian;mr=Marathi" +
	";ms=Malay;mt=Maltese;my=Burmese;nb=Norwegian Bokmål;NOR=Norway;ne=Nepali;nl=Dutch;nn=Norwegian Nynorsk" +
	";no=Norwegian;nso=Northern Sotho;om=Oromo;or=Odia;pa=Punjabi;IND=India;pl=Polish;ps=Pashto;pt=Portuguese" +
	";ro=Romanian;ru=Russian;sa=Sanskrit;se=Northern Sami;si=Sinhala;sk=Slovak;sl=Slovenian;smn=Inari Sami" +
	";sq=Albanian;sr=Serbian;BIH=Bosnia & Herzegovina;MNE=Montenegro;SRB=Serbia;st=Southern Sotho;sv=Swedish" +
	";sw=Swahili;ta=Tamil;te=Telugu;th=Thai;tk=Turkmen;tn=Tswana;to=Tongan;tr=Turkish;ug=Uyghur;uk=Ukrainian" +
	";ur=Urdu;uz=Uzbek;vi=Vietnamese;wae=Walser;wo=Wolof;xh=Xhosa;yi=Yiddish;yo=Yoruba;zh=Chinese;CHN=China" +
	";SGP=Singapore;HKG=Hong Kong SAR China;MAC=Macao SAR China;TWN=Taiwan;zu=Zulu"

func englishName(code string) string {
	_, rest, _ := strings.Cut(englishNames, ";"+code+"=")
	name, _, _ := strings.Cut(rest, ";")
	return name
}

// Describe returns a collation's row in collations(), with nothing for NULL. It names no version of ICU, as Flint has
// none.
func Describe(name string) []string {
	t := TraitsOf(name)
	locale := strings.Split(t.Base, "_")
	country, accents, cases, padding := "", "ACCENT_SENSITIVE", "CASE_SENSITIVE", "NO_PAD"
	if len(locale) > 1 {
		country = englishName(locale[len(locale)-1])
	}
	if t.IgnoresAccents {
		accents = "ACCENT_INSENSITIVE"
	}
	if t.IgnoresCase {
		cases = "CASE_INSENSITIVE"
	}
	if t.TrimsSpaces {
		padding = "RTRIM"
	}
	return append(strings.Split(Schema, "."), name, englishName(locale[0]), country, accents, cases, padding, "")
}
