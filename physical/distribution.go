package physical

import (
	"github.com/flint/flint/logical"
)

// distribution is what is known of where the rows of a plan are. The zero value promises nothing.
type distribution struct {
	// placement is Anywhere, Single, Hashed or Ranged.
	placement  Placement
	partitions int
	keys       keyList
	// nullsScatter is set if a row with a NULL key may be in any partition.
	nullsScatter bool
	// skewed is set if the partitions are those of a join that could be split, were nothing to rely on them.
	skewed bool
}

var singlePartition = distribution{placement: Single}

// clusters reports whether rows with equal keys are in one partition.
func (d distribution) clusters(keys []logical.Expr) bool {
	return d.placement == Single || !d.nullsScatter && d.keys.positionsIn(keys) != nil
}

// ranges reports whether no row of a partition sorts before a row of an earlier one.
func (d distribution) ranges(keys []logical.SortKey) bool {
	shared := min(len(keys), len(d.keys))
	return d.placement == Single || d.placement == Ranged && d.keys.startsWith(keys[:shared])
}

// through returns the distribution after exprs have been computed as the first columns, and all else has been dropped.
func (d distribution) through(exprs []logical.Expr, columns []logical.Column) distribution {
	d.keys = d.keys.through(exprs, columns)
	return d
}

// requirement is where a node needs the rows of one input to be.
type requirement struct {
	kind requirementKind
	keys []logical.Expr
	// order is for ranged.
	order []logical.SortKey
	// For coPartitioned, nullsMatch is set if a NULL key has partners, and keepsNulls if its rows come out with none.
	nullsMatch, keepsNulls bool
}

type requirementKind uint8

const (
	unspecified   requirementKind = iota
	clustered                     // rows with equal keys are in one partition; with no keys, all rows are
	ranged                        // the partitions follow each other in an order
	coPartitioned                 // rows with equal keys are in the same partition of all inputs, which all require this
	dealt                         // there is about one partition for each core
	broadcast                     // every task reads all rows
)

var (
	anyDistribution = requirement{kind: unspecified}
	allTogether     = requirement{kind: clustered}
)

func clusteredBy(keys []logical.Expr) requirement { return requirement{kind: clustered, keys: keys} }

// properties are what is known of the rows of a physical plan.
type properties struct {
	distribution distribution
	order        keyList
	// tables is the bytes of the broadcast tables that it takes to compute the rows, within their stage.
	tables float64
}

func (pl *Planner) propertiesOf(n Node) properties {
	if known, ok := pl.properties[n]; ok {
		return known
	}
	var distributions []distribution
	var orders []keyList
	tables := pl.ownTableBytes(n)
	for i, input := range Inputs(n) {
		given := pl.propertiesOf(input)
		if n.requiredDistribution(i).kind != unspecified {
			given.distribution.skewed = false // n relies on these partitions
		}
		distributions = append(distributions, given.distribution)
		orders = append(orders, given.order)
		tables += pl.tablesBelow(input)
	}
	derived := properties{distribution: n.distribution(distributions), order: n.order(orders), tables: tables}
	if pl.properties == nil {
		pl.properties = map[Node]properties{}
	}
	pl.properties[n] = derived
	return derived
}

func (pl *Planner) distributionOf(n Node) distribution { return pl.propertiesOf(n).distribution }
func (pl *Planner) orderOf(n Node) keyList             { return pl.propertiesOf(n).order }
func (pl *Planner) isSingle(n Node) bool               { return pl.distributionOf(n).placement == Single }

// isSortedBy reports whether reading the partitions of n one after another gives its rows in an order.
func (pl *Planner) isSortedBy(n Node, keys []logical.SortKey) bool {
	return pl.distributionOf(n).ranges(keys) && pl.orderOf(n).startsWith(keys)
}
