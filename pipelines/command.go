package pipelines

import (
	"slices"
	"strings"

	"example.com/kinema/internal/setting"
)

// command returns the words of a call of kinema that trains the same model into another folder.
// It is made from the request, so that it holds what came from a config file too.
func (t Training) command() []string {
	t.Out, t.Force = "", false
	return slices.Concat(call("train", t.Data), setting.Words(t, Training{}), []string{"--out", "rerun"})
}

// command returns the words of a call of kinema that makes this request.
func (r Retraining) command() []string {
	r.Policy = new(r.policy())
	return append(call("retrain", r.Data), setting.Words(r, Retraining{Policy: new(DefaultPolicy())})...)
}

func call(command string, d Data) []string {
	if strings.HasPrefix(d.Location, "-") {
		d.Location = "./" + d.Location
	}
	return []string{"kinema", command, d.Location}
}
