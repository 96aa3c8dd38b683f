package main

import (
	"bytes"
	"html"
	"os"
	"os/exec"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"example.com/kinema/model"
)

func TestTheReportsCommandTrainsTheSameModel(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("there is no POSIX shell")
	}
	t.Chdir(t.TempDir())
	const data = "-it's_$100%;.csv"
	write(t, data, "label,x,y\n"+strings.Repeat("a,1,5\nb,4,2\na,2,6\nb,5,1\na,0,4.5\n", 6))
	write(t, "c.yaml", "cost: 0.0000125\nbalance: true\nseed: 18446744073709551615\n")
	kinema(t, "train --out run --config c.yaml --distance l1 -q -- "+data, exitDone)
	page, _ := os.ReadFile("run/report.html")
	line := html.UnescapeString(string(regexp.MustCompile(`id="again">([^<]*)`).FindSubmatch(page)[1]))
	words, err := exec.Command("sh", "-c", `kinema() { printf '%s ' "$@"; }; `+line).Output()
	if err != nil {
		t.Fatal(line, err)
	}
	kinema(t, string(words)+"-q", exitDone)
	first, _ := os.ReadFile("run/model.kinema")
	if again, err := os.ReadFile("rerun/model.kinema"); err != nil || !bytes.Equal(first, again) {
		t.Errorf("%s trained another model: %v", line, err)
	}
}

// A model's file names its settings as the command does.
func TestSettingsKeysAreFlags(t *testing.T) {
	flags := new(app).train().Flags()
	for _, field := range reflect.VisibleFields(reflect.TypeFor[model.Settings]()) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && flags.Lookup(key) == nil {
			t.Errorf("the setting %s has no flag of that name", key)
		}
	}
}
