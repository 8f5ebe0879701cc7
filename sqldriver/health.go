package sqldriver

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"

	"github.com/flint/flint/types"
)

// fatalClasses are the errors that tell that a session, here or on Spark, has ended or may have.
var fatalClasses = []types.ErrorClass{
	"SESSION_CLOSED", "REMOTE_ERROR.UNAVAILABLE",
	"INVALID_HANDLE.SESSION_CLOSED", "INVALID_HANDLE.SESSION_CHANGED", "INVALID_HANDLE.SESSION_NOT_FOUND",
}

// observe notes whether an error ends the connection, and returns it as it is. It is never driver.ErrBadConn, on which
// database/sql would repeat a statement that may have written.
func (c *conn) observe(err error) error {
	if err != nil && slices.ContainsFunc(fatalClasses, func(class types.ErrorClass) bool { return errors.Is(err, class) }) {
		c.dead = true
	}
	return err
}

// IsValid tells the pool whether to keep the connection.
func (c *conn) IsValid() bool { return !c.dead }

// Ping runs a query, which on Spark reaches the server. For a dead connection, the pool then tries another.
func (c *conn) Ping(ctx context.Context) error {
	_, err := c.ExecContext(ctx, "SELECT 1", nil)
	if err != nil && c.dead {
		return fmt.Errorf("%w: %w", driver.ErrBadConn, err)
	}
	return err
}
