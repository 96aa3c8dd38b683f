package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// lineEvery is how often a stage reports when the log is not a terminal.
const lineEvery = 5 * time.Second

// monitor shows a run's progress: as a bar on a terminal, and as plain lines elsewhere.
type monitor struct {
	out   io.Writer
	quiet bool

	mu                  sync.Mutex
	stage, unit, status string
	done, total         int
	began, shown        time.Time
	bar                 *progressbar.ProgressBar
}

func (m *monitor) Begin(stage, unit string, total int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.stage, m.unit, m.status, m.done, m.total = stage, unit, "", 0, total
	m.began, m.shown = time.Now(), time.Now()
	if file, ok := m.out.(*os.File); m.quiet || !ok || !term.IsTerminal(int(file.Fd())) {
		return
	}
	if total == 0 {
		total = -1 // a spinner
	}
	m.bar = progressbar.NewOptions(total,
		progressbar.OptionSetWriter(m.out), progressbar.OptionSetDescription(stage), progressbar.OptionSetWidth(20),
		progressbar.OptionShowCount(), progressbar.OptionShowIts(), progressbar.OptionSetItsString(unit),
		progressbar.OptionSetSpinnerChangeInterval(0), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(50*time.Millisecond), progressbar.OptionClearOnFinish())
}

func (m *monitor) Advance() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.done == m.total && m.total > 0 {
		return // a cluster did some work twice
	}
	m.done++
	switch {
	case m.bar != nil:
		_ = m.bar.Add(1)
	case m.quiet || m.stage == "" || time.Since(m.shown) < lineEvery:
	case m.total == 0:
		m.line("%s", strings.TrimSuffix(fmt.Sprintf("%s: %d %s, %s", m.stage, m.done, m.unit, m.status), ", "))
	default:
		rate := float64(m.done) / time.Since(m.began).Seconds()
		left := time.Duration(float64(m.total-m.done)/rate) * time.Second
		m.line("%s: %d of %d %s, %.1f a second, %v left", m.stage, m.done, m.total, m.unit, rate, left)
	}
}

func (m *monitor) Status(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.status = text; m.bar != nil {
		m.bar.Describe(m.stage + ", " + text)
	}
}

func (m *monitor) End(summary string) {
	text := fmt.Sprintf("%s: %s, %.1f s", m.stage, summary, time.Since(m.began).Seconds())
	m.abandon()
	m.Note(text)
}

// abandon ends the stage without a word.
func (m *monitor) abandon() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.bar != nil {
		_ = m.bar.Clear()
	}
	m.stage, m.bar = "", nil
}

func (m *monitor) Note(text string) {
	if !m.quiet {
		m.say(text)
	}
}

func (m *monitor) Warn(text string) { m.say("warning: " + text) }

func (m *monitor) say(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.line("%s", text)
}

func (m *monitor) line(format string, args ...any) {
	if m.bar != nil {
		_ = m.bar.Clear()
	}
	m.shown = time.Now()
	fmt.Fprintln(m.out, printable(fmt.Sprintf(format, args...)))
}

// printable keeps a label or a file name from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return ' '
		}
		return r
	}, text)
}
