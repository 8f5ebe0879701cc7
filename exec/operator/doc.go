// Package operator is the contract between a stage and its operators, and the tools that several families of them use.
// Start at operator.go. It is part of the engine's inside, and may change.
//
// A function given to Register compiles one type of physical node into a Producer, once for each stage and process. The
// producer creates an Operator for each Task, which pulls batches from its inputs. Compiling and creating return no
// errors: they pass them to Fail, and nothing is run after that.
//
// A batch is on loan until the next. It is dense: a filter gathers what passes, so no kernel has a selection to follow.
// It is bounded in rows, and in the bytes that it holds of its own. Its rows may share long values, so an operator that
// copies them asks for a Bounded input (batch_size.go).
// An operator is told which of its columns are needed, and may leave the others out.
package operator
