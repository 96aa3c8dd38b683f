package pipelines_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"example.com/kinema/model"
	"example.com/kinema/pipelines"
	"example.com/kinema/pipelines/runner"
)

// TestACropPicksAnArena puts two arenas side by side. The labels are the right one's, and the left one shows any action.
func TestACropPicksAnArena(t *testing.T) {
	dir, actions := t.TempDir(), []string{"jump", "walk", "wave"}
	for _, action := range actions {
		check(os.Mkdir(filepath.Join(dir, action), 0o700))
		for person := range 3 {
			name := fmt.Sprintf("p%d.avi", person)
			check(exec.CommandContext(t.Context(), "ffmpeg", "-i", filepath.Join(clips, actions[person], name), "-i", filepath.Join(clips, action, name),
				"-filter_complex", "hstack", "-q:v", "2", filepath.Join(dir, action, name)).Run())
		}
	}
	for _, method := range []model.Method{model.Root, model.SVM} {
		request := pipelines.Training{Data: pipelines.Data{Location: dir}, Settings: model.Settings{Method: method}, Out: t.TempDir()}
		check(request.Settings.Crop.Set("160x120+160+0"))
		e := pipelines.Execution{Cache: t.TempDir(), Runner: runner.Direct}
		must(pipelines.Train(t.Context(), request, e))
		m := must(model.Load(request.Out))
		if scores := must(pipelines.Evaluate(t.Context(), request.Out, request.Data, e)); scores.Accuracy != 1 {
			t.Errorf("%s: accuracy %v", method, scores.Accuracy)
		}
		// The model remembers its crop. Without it, it knows the arena on its own.
		if _, err := m.Predict(t.Context(), filepath.Join(clips, "jump", "p1.avi"), nil); err == nil {
			t.Errorf("%s: a clip that is smaller than the crop was labelled", method)
		}
		m.Settings.Crop = model.Crop{}
		for _, action := range actions {
			if p := must(m.Predict(t.Context(), filepath.Join(clips, action, "p1.avi"), nil)); m.Classes[p.Class] != action {
				t.Errorf("%s: %s alone is taken for %s", method, action, m.Classes[p.Class])
			}
		}
	}
}
