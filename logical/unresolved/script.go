package unresolved

// Script is BEGIN ... END. The nodes below are statements only inside one. Labels are in lower case, and may be empty.
type Script struct {
	Block *Block
	Text  string
}

// Step is a statement of a script.
type Step struct {
	Statement
	// Offset is where it starts in the script's text.
	Offset int
}

// Block is BEGIN ... END, whose variables and handlers last until it ends.
type Block struct {
	Label    string
	Handlers []Handler
	Steps    []Step
}

// Handler is DECLARE EXIT HANDLER. It runs in place of the rest of its block, after an error that it names.
type Handler struct {
	// Classes are those of errors, and States their SQLSTATEs.
	Classes, States []string
	// AnyError is SQLEXCEPTION, and NotFound is NOT FOUND.
	AnyError, NotFound bool
	Body               Step
}

// Branches is IF or CASE. It runs the steps of the first branch whose test holds, or else Else.
type Branches struct {
	// Value, if set, is a query of one value, which the tests are compared with.
	Value    Plan
	Branches []Branch
	Else     []Step
}

// Branch has a query of one value as its Test.
type Branch struct {
	Test  Plan
	Steps []Step
}

// Loop is LOOP, WHILE or REPEAT. While is tested before each round, and Until after it; they are nil, or as a Test is.
type Loop struct {
	Label        string
	While, Until Plan
	Steps        []Step
}

// For runs its steps for each row of a query, whose columns are then variables. Row may qualify those.
type For struct {
	Label, Row string
	Query      Plan
	Steps      []Step
}

// Jump is LEAVE or, with Iterates, ITERATE.
type Jump struct {
	Label    string
	Iterates bool
}

func (*Script) isStatement()   {}
func (*Block) isStatement()    {}
func (*Branches) isStatement() {}
func (*Loop) isStatement()     {}
func (*For) isStatement()      {}
func (*Jump) isStatement()     {}
