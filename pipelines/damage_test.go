package pipelines_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"example.com/kinema/model"
	"example.com/kinema/pipelines"
	"example.com/kinema/pipelines/runner"
)

// damage cuts off, alters or deletes a share of a cache's objects.
func damage(cache string, random *rand.Rand, share float64) (harmed int) {
	for _, path := range must(filepath.Glob(cache + "/*/objects/*/*")) {
		data, err := os.ReadFile(path)
		if err != nil || len(data) == 0 || random.Float64() >= share {
			continue
		}
		harmed++
		switch at := random.IntN(len(data)); random.IntN(3) {
		case 0:
			_ = os.WriteFile(path, data[:at], 0o600)
		case 1:
			data[at] ^= 4
			_ = os.WriteFile(path, data, 0o600)
		default:
			_ = os.Remove(path)
		}
	}
	return harmed
}

func TestADamagedCacheNeverGivesAnotherModel(t *testing.T) {
	for name, request := range map[string]pipelines.Training{
		"mmhcrf": {Data: pipelines.Data{Location: clips}, Settings: model.Settings{Method: model.MMHCRF}},
		"images": {Data: pipelines.Data{Location: stripes(t)}},
		"margin": {Data: pipelines.Data{Location: blobs(t, 90, 0)}, Settings: kernelSettings(model.PSKA, model.KernelSettings{Adaptation: model.Margin, Lambda: 1})},
	} {
		t.Run(name, func(t *testing.T) {
			cache, random := t.TempDir(), rand.New(rand.NewPCG(5, 5))
			digest := func(monitor pipelines.Monitor) (string, error) {
				request.Out = t.TempDir()
				if _, err := pipelines.Train(t.Context(), request, pipelines.Execution{Cache: cache, Runner: runner.Direct, Monitor: monitor}); err != nil {
					return "", err
				}
				return must(model.Load(request.Out)).Digest(), nil
			}
			want := must(digest(nil))
			for range 3 {
				if damage(cache, random, 0.4) == 0 {
					t.Fatal("nothing was damaged")
				}
				// Damage in the middle of a run may fail it. The same request then finishes.
				turns := random.IntN(8)
				got, err := digest(&recorder{onAdvance: func(string) {
					if turns--; turns == 0 {
						damage(cache, random, 0.2)
					}
				}})
				if err != nil {
					got, err = digest(nil)
				}
				if got != want {
					t.Fatalf("another model, or none: %v", err)
				}
			}
		})
	}
}

func TestARunKilledWhileWritingCanBeRepeated(t *testing.T) {
	request := pipelines.Training{Data: pipelines.Data{Location: blobs(t, 30, 0)}, Out: t.TempDir()}
	again := func() error {
		_, err := pipelines.Train(t.Context(), request, pipelines.Execution{Cache: t.TempDir(), Runner: runner.Direct})
		return err
	}
	check(again())
	check(os.WriteFile(filepath.Join(request.Out, ".kinema-unfinished"), nil, 0o600))
	if first, second := again(), again(); first != nil || second == nil {
		t.Errorf("the repeat gave %v, and one more %v", first, second)
	}
}
