package report

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize"
)

// percent writes a share, and never rounds it to all or nothing.
func percent(share float64) string {
	switch text := fmt.Sprintf("%.1f%%", 100*share); {
	case share == 0:
		return "0%"
	case share == 1:
		return "100%"
	case text == "0.0%":
		return "<0.1%"
	case text == "100.0%":
		return ">99.9%"
	default:
		return text
	}
}

// count writes a number and, if a plural is given, that word to agree with it.
func count(n int, plural ...string) string {
	text := strings.Join(append([]string{humanize.Comma(int64(n))}, plural...), " ")
	if n == 1 {
		return strings.TrimSuffix(text, "s")
	}
	return text
}

// plainWord matches the words that mean the same to every POSIX shell without quotes. zsh expands a leading "=".
var plainWord = regexp.MustCompile(`^[\w./-][\w./:,@%+=-]*$`)

// shell joins words into a line that a POSIX shell splits into the same words.
func shell(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}
