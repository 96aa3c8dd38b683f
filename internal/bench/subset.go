//go:build unix

package main

import (
	"bytes"
	"encoding/csv"
	"os"
	"path/filepath"
	"strconv"

	"example.com/kinema/features/dataset"
)

// subset takes n rows from a manifest's first classes in turn. The last tenth are for testing.
// Each is a group of its own, so it serves to measure cost or sameness, and not accuracy.
func subset(manifest string, classes, n int) (rows []dataset.Row) {
	all := must(dataset.Load(manifest, dataset.Options{})).Rows
	byLabel := map[string][]dataset.Row{}
	for _, r := range all {
		byLabel[r.Label] = append(byLabel[r.Label], r)
	}
	labels := dataset.Classes(all)
	for i := range n {
		r := byLabel[labels[i%classes]][i/classes]
		r.Group, r.Test = r.Name, i >= n*9/10
		rows = append(rows, r)
	}
	return rows
}

// manifest writes rows to a new file.
func (b *bench) manifest(rows []dataset.Row) string {
	records := [][]string{{"path", "label", "group", "split", "end_frame"}}
	for _, r := range rows {
		split, end := map[bool]string{false: "train", true: "test"}[r.Test], ""
		if r.Range.EndFrame > 0 {
			end = strconv.Itoa(r.Range.EndFrame)
		}
		records = append(records, []string{r.Path, r.Label, r.Group, split, end})
	}
	var text bytes.Buffer
	check(csv.NewWriter(&text).WriteAll(records))
	path := filepath.Join(b.fresh(), "clips.csv")
	check(os.WriteFile(path, text.Bytes(), 0o600))
	return path
}
