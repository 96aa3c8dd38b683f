package pipelines_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"example.com/kinema/features/synth"
	"example.com/kinema/model"
	"example.com/kinema/pipelines"
)

func TestAutoUsesTrajectoriesForTwoAnimals(t *testing.T) {
	const pairs, trainingPairs = 6, 4
	dir, manifest := t.TempDir(), "path,label,group,split\n"
	for pair := range pairs {
		split := map[bool]string{true: "train", false: "test"}[pair < trainingPairs]
		for _, behaviour := range synth.Behaviours {
			name := fmt.Sprintf("%s%d.avi", behaviour, pair)
			check(synth.Arena{Behaviour: behaviour, Pair: pair}.Save(t.Context(), filepath.Join(dir, name)))
			manifest += fmt.Sprintf("%s,%s,pair%d,%s\n", name, behaviour, pair, split)
		}
	}
	request, said := pipelines.Training{Data: pipelines.Data{Location: filepath.Join(dir, "clips.csv")}, Out: t.TempDir()}, new(recorder)
	check(os.WriteFile(request.Data.Location, []byte(manifest), 0o600))
	metrics := must(pipelines.Train(t.Context(), request, pipelines.Execution{Cache: t.TempDir(), Monitor: said}))
	said.expect(t, "of 12 clips show more than one figure")
	if metrics.Rows != 6 || metrics.Accuracy != 1 {
		t.Errorf("accuracy %v on %d clips", metrics.Accuracy, metrics.Rows)
	}
	if got := must(model.Load(request.Out)).Vectors.Encoding.Descriptors.Features().Reading().MaxSide; got != 120 {
		t.Errorf("the model shrinks clips to %d pixels, and was trained on 120", got)
	}
}
