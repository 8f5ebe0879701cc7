package shell

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/flint/flint"
	"github.com/flint/flint/engine/render"
	"github.com/flint/flint/internal/memory"
)

const (
	// quietTime is how long a statement runs before its progress is shown.
	quietTime = 500 * time.Millisecond
	clearLine = "\r\x1b[K"
	barWidth  = 16
)

// status is standard error, on which messages share a line with progress. It is safe for concurrent use.
type status struct {
	isTerminal bool

	mu               sync.Mutex
	allowed, showing bool
}

func newStatus() *status { return &status{isTerminal: isTerminal(os.Stderr)} }

// say writes a message, which may hold users' text.
func (st *status) say(message string) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.clear()
	fmt.Fprintln(os.Stderr, render.VisibleLines(message))
}

func (st *status) clear() {
	if st.showing {
		fmt.Fprint(os.Stderr, clearLine)
	}
	st.showing = false
}

func (st *status) allowProgress() {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.allowed = st.isTerminal && isCapable(os.Stderr)
}

// endProgress leaves the terminal to the statement's result.
func (st *status) endProgress() {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.clear()
	st.allowed = false
}

func (st *status) show(p flint.Progress) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if p.Done {
		st.clear()
	} else if st.allowed && p.Elapsed >= quietTime {
		line := []rune(progressLine(p))
		width, _ := sizeOf(os.Stderr)
		fmt.Fprint(os.Stderr, "\r"+string(line[:min(len(line), max(width-3, 0))])+"\x1b[K") // with room for an echoed ^C
		st.showing = true
	}
}

func progressLine(p flint.Progress) string {
	elapsed := fmt.Sprintf("%.1fs", p.Elapsed.Seconds())
	if p.Stage == "" {
		return elapsed + " planning"
	}
	filled := barWidth * p.TasksDone / max(p.Tasks, 1)
	line := fmt.Sprintf("%s %s %s%s %d/%d tasks, %s rows", elapsed, render.Visible(p.Stage), strings.Repeat("█", filled),
		strings.Repeat("░", barWidth-filled), p.TasksDone, p.Tasks, abbreviated(p.RowsRead))
	if p.SpilledBytes > 0 {
		line += ", " + memory.FormatBytes(p.SpilledBytes) + " spilled"
	}
	if p.Remaining > 0 {
		line += fmt.Sprintf(", %s left", (p.Remaining + time.Second).Truncate(time.Second))
	}
	return line
}

func abbreviated(n int64) string {
	switch {
	case n >= 1e9:
		return fmt.Sprintf("%.1fG", float64(n)/1e9)
	case n >= 1e6:
		return fmt.Sprintf("%.1fM", float64(n)/1e6)
	}
	return fmt.Sprint(n)
}

// logger shows the session's warnings.
func (st *status) logger() *slog.Logger { return slog.New(warnings{slog.DiscardHandler, st}) }

type warnings struct {
	slog.Handler
	status *status
}

// Enabled implements slog.Handler.
func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }

// Handle implements slog.Handler.
func (w warnings) Handle(_ context.Context, record slog.Record) error {
	message := "Warning: " + record.Message
	for attribute := range record.Attrs {
		message += " " + attribute.String()
	}
	w.status.say(message)
	return nil
}
