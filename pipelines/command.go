package pipelines

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/kinema/model"
)

// command returns the words of a call of kinema that trains the same model into another folder.
// It is made from the request, so that it holds what came from a config file too.
func (t Training) command() []string {
	return slices.Concat([]string{"kinema", "train"}, t.Data.arguments(), flag("test", t.Test), flagsOf(t.Settings), flag("out", "rerun"))
}

// command returns the words of a call of kinema that makes this request.
func (r Retraining) command() []string {
	words := slices.Concat([]string{"kinema", "retrain"}, r.Data.arguments(), flagsOf(r.Settings), flag("registry", r.Registry))
	if share := r.policy().HoldOut; share != DefaultPolicy().HoldOut {
		words = append(words, flag("hold-out", fmt.Sprint(share))...)
	}
	if r.Refit {
		words = append(words, "--refit")
	}
	return words
}

func (d Data) arguments() []string {
	location := d.Location
	if strings.HasPrefix(location, "-") {
		location = "./" + location
	}
	words := slices.Concat([]string{location}, flag("columns", d.Columns), flag("video-root", d.VideoRoot), flag("classes", d.ClassFile),
		flag("sheet", d.Sheet), flag("subject", d.Subject), flag("group-pattern", d.GroupPattern), flag("boxes", d.Boxes))
	if d.Complete {
		words = append(words, "--complete")
	}
	return words
}

// flag returns nothing for an empty value.
func flag(name, value string) []string {
	if value == "" {
		return nil
	}
	return []string{"--" + name, value}
}

// flagsOf returns the settings that are set. Each flag has the name of its JSON key.
func flagsOf(s model.Settings) (words []string) {
	text, _ := json.Marshal(s) // only NaN could fail, and Settings.Check refuses it
	var values map[string]any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber() // a seed has 64 bits
	_ = decoder.Decode(&values)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if on, isSwitch := values[name].(bool); isSwitch {
			words = append(words, fmt.Sprintf("--%s=%t", name, on))
		} else {
			words = append(words, flag(name, fmt.Sprint(values[name]))...)
		}
	}
	return words
}
