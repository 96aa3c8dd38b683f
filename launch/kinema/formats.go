package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
)

// An answer is one row of output.
type answer struct {
	Path string `json:"path"`
	// Start and End are a segment's, in seconds. Other rows have none.
	Start json.Number `json:"start,omitempty"`
	End   json.Number `json:"end,omitempty"`
	Label string      `json:"label"`
	Score float32     `json:"score"`
	Error string      `json:"error,omitempty"`
}

func seconds(t float64) string { return strconv.FormatFloat(t, 'f', 3, 64) }

func share(score float32) string { return strconv.FormatFloat(float64(score), 'f', 4, 32) }

// formats gives, for each output format, the function that writes one answer. Timed answers are segments.
var formats = map[string]func(w io.Writer, timed bool) func(answer) error{
	"jsonl": func(w io.Writer, _ bool) func(answer) error {
		lines := json.NewEncoder(w)
		return func(row answer) error { return lines.Encode(row) }
	},
	"csv": func(w io.Writer, timed bool) func(answer) error {
		line := func(path, start, end, label, score string) []string {
			if timed {
				return []string{path, start, end, label, score}
			}
			return []string{path, label, score}
		}
		lines, pending := csv.NewWriter(w), [][]string{line("path", "start", "end", "label", "score")}
		return func(row answer) error {
			score := ""
			if row.Error == "" {
				score = share(row.Score)
			}
			rows := append(pending, line(asText(row.Path), row.Start.String(), row.End.String(), asText(row.Label), score))
			pending = nil
			return lines.WriteAll(rows)
		}
	},
	"vtt": func(w io.Writer, _ bool) func(answer) error {
		header := "WEBVTT\n"
		return func(row answer) error {
			block := fmt.Sprintf("%s --> %s\n%s", cueTime(row.Start), cueTime(row.End), cueText(row.Label))
			if row.Error != "" {
				block = "NOTE " + cueText(row.Error)
			}
			_, err := fmt.Fprintf(w, "%s\n%s\n", header, block)
			header = ""
			return err
		}
	},
}

// cueTime writes a time as WebVTT does. Its hours go past 23.
func cueTime(seconds json.Number) string {
	value, _ := seconds.Float64()
	d := time.Duration(math.Round(value*1000)) * time.Millisecond
	return fmt.Sprintf("%02d:%s", d/time.Hour, time.Time{}.Add(d).Format("04:05.000"))
}

// cueText keeps a player from taking a text for markup, for a cue's times or for its end.
func cueText(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\n", " ").Replace(printable(text))
}

// asText keeps a spreadsheet from running a cell as a formula. A number, such as the label -1, is safe as it is.
func asText(cell string) string {
	if strings.IndexAny(cell, "=+-@\t\r") != 0 {
		return cell
	}
	if _, err := strconv.ParseFloat(cell, 64); err != nil {
		return "'" + cell
	}
	return cell
}
