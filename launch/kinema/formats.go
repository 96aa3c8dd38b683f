package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// An answer is one row of output.
type answer struct {
	Path  string  `json:"path"`
	Label string  `json:"label"`
	Score float32 `json:"score"`
	Error string  `json:"error,omitempty"`
}

// formats gives, for each output format, the function that writes one answer.
var formats = map[string]func(io.Writer) func(answer) error{
	"jsonl": func(w io.Writer) func(answer) error {
		return func(row answer) error { return json.NewEncoder(w).Encode(row) }
	},
	"csv": func(w io.Writer) func(answer) error {
		pending := [][]string{{"path", "label", "score"}}
		return func(row answer) error {
			score := ""
			if row.Error == "" {
				score = fmt.Sprintf("%.4f", row.Score)
			}
			rows := append(pending, []string{asText(row.Path), asText(row.Label), score})
			pending = nil
			return csv.NewWriter(w).WriteAll(rows)
		}
	},
}

// asText keeps a spreadsheet from running a cell as a formula. A number, such as the label -1, is safe as it is.
func asText(cell string) string {
	if _, err := strconv.ParseFloat(cell, 64); err != nil && strings.IndexAny(cell, "=+-@\t\r") == 0 {
		return "'" + cell
	}
	return cell
}
