package sql

var (
	// startsTransaction holds what follows a BEGIN that opens no block.
	startsTransaction = setOf("; TRANSACTION WORK")
	// beforeStep holds the tokens after which a step of a script may start.
	beforeStep = setOf("; BEGIN ATOMIC THEN ELSE DO LOOP REPEAT :")
	// afterColumn holds words that show a BEGIN to have been the name of a column.
	afterColumn = setOf("ELSE WHEN AND OR IS IN AS FROM LIKE BETWEEN")
	// afterOtherEnd holds what follows an END that closes something else than a block.
	afterOtherEnd = setOf("IF CASE WHILE REPEAT LOOP FOR")
)

// blockCounter follows the BEGIN and END of scripts without parsing them. Either is known by the tokens on its two sides,
// as both may also be names, and END closes a CASE too.
type blockCounter struct {
	depth int
	// previous and earlier are the keys of the last two tokens, and read counts those of the statement.
	previous, earlier string
	read              int
	// inHandler is set from the word HANDLER to the end of its step, as its body follows a name or a string.
	inHandler bool
	// wasOpened is set if the earlier token opened a block.
	wasOpened bool
	// openCases counts those of the step that are expressions, and have not ended.
	openCases int
}

// endsStatement takes the next token, and reports whether it is a semicolon outside all blocks.
func (c *blockCounter) endsStatement(t token) bool {
	opens := c.opens(t)
	if opens {
		c.depth++
		c.inHandler = false
	} else if c.closes(t) {
		c.depth--
	}
	c.wasOpened = opens
	if t.key == ";" && (c.depth == 0 || c.previous == ";") { // a script has no empty steps, so two end one that is broken
		*c = blockCounter{}
		return true
	}
	c.inHandler = t.key == "HANDLER" || c.inHandler && t.key != ";"
	c.countCases(t)
	c.earlier = c.previous
	c.previous = t.key
	c.read++
	return false
}

// opens reports whether the token before one has opened a block.
func (c *blockCounter) opens(t token) bool {
	switch {
	case c.previous != "BEGIN":
		return false
	case c.depth == 0:
		return c.read == 1 && !startsTransaction[t.key]
	case c.earlier == ";":
		return true
	}
	isOperand := t.kind == symbol && t.key != "(" || afterColumn[t.key] || t.key == "END" && c.openCases > 0
	return (beforeStep[c.earlier] || c.inHandler) && !isOperand
}

func (c *blockCounter) closes(t token) bool {
	followsStep := c.earlier == ";" || c.earlier == "ATOMIC" || c.earlier == "BEGIN" && c.wasOpened
	return c.depth > 0 && c.previous == "END" && followsStep && !afterOtherEnd[t.key]
}

func (c *blockCounter) countCases(t token) {
	isStep := c.openCases == 0 && beforeStep[c.previous]
	switch {
	case t.key == ";":
		c.openCases = 0
	case t.key == "CASE" && c.previous != "END" && !isStep:
		c.openCases++
	case t.key == "END" && c.openCases > 0:
		c.openCases--
	}
}
