package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/flint/flint"
	"github.com/flint/flint/engine"
	"github.com/flint/flint/logical/unresolved"
)

func pagerCommand() []string {
	if words := strings.Fields(os.Getenv("PAGER")); len(words) > 0 {
		return words
	}
	if _, err := exec.LookPath("less"); err == nil {
		return []string{"less", "-SFX"} // long lines scroll sideways, and a short result needs no key
	}
	return []string{"more"}
}

// isRepeatable reports whether running a statement again changes nothing. Giving rows does not show that: UPDATE does.
func isRepeatable(text string) bool {
	switch strings.ToUpper(firstWord(text)) {
	case "SELECT", "SHOW", "DESC", "DESCRIBE", "SET":
		return true
	}
	_, isQuery := engine.Verbatim(text, unresolved.Parameters{}).(*unresolved.Query)
	return isQuery
}

// dotPage streams a whole table to the pager, so the query goes only as far as it is read.
func (s *shell) dotPage(ctx context.Context, _ string) error {
	if s.pageable == "" {
		return errors.New(".page must follow a query")
	}
	words := pagerCommand()
	pager := exec.Command(words[0], words[1:]...)
	pager.Stdout, pager.Stderr = os.Stdout, os.Stderr
	pipe, err := pager.StdinPipe()
	if err == nil {
		err = pager.Start()
	}
	if err != nil {
		return fmt.Errorf("the pager cannot start; name another in PAGER: %w", err)
	}
	err = s.interruptibly(ctx, func(ctx context.Context) error {
		return s.session.SQL(s.pageable).Print(ctx, pipe, flint.PrintOptions{})
	})
	if isClosedPipe(err) {
		err = nil
	}
	return cmp.Or(err, pipe.Close(), pager.Wait())
}
