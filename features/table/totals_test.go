package table

import (
	"os"
	"path/filepath"
	"testing"
)

func TestARowOfTotalsIsNoClass(t *testing.T) {
	for last, rows := range map[string]int{"Total,6,-1.5": 3, "Grand Total,6.01,-1.5": 3, "Total,7,-1.5": 4, "c,6,-1.5": 4} {
		path := filepath.Join(t.TempDir(), "rows.csv")
		if err := os.WriteFile(path, []byte("label,p,q\na,1,0.5\nb,2,-4\na,3,2\n"+last+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Load(path)
		if err != nil || got.X.Rows != rows || len(got.Labels) != rows || len(got.Notes) != 4-rows || got.Groups != nil || got.Test != nil {
			t.Errorf("with %s: %+v, %v", last, got, err)
		}
	}
}
