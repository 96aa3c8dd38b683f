package pipelines_test

import (
	"context"
	"errors"
	"testing"

	"example.com/kinema/model"
	"example.com/kinema/pipelines"
	"example.com/kinema/pipelines/runner"
)

func TestHCRFLearnsTheSameModelHoweverItRuns(t *testing.T) {
	train := func(ctx context.Context, e pipelines.Execution) (string, error) {
		request := training(t, t.TempDir())
		request.Settings = model.Settings{Method: model.HCRF, PartSettings: model.PartSettings{Context: new(0), Parts: 3}}
		metrics, err := pipelines.Train(ctx, request, e)
		if err != nil {
			return "", err
		}
		m := must(model.Load(request.Out))
		if metrics.Accuracy != 1 || !metrics.Solver[1].Converged || !m.Frames.Marginal || m.Frames.Parts.Labels != 3 || m.Settings.Cost != model.DefaultHCRFCost {
			t.Errorf("%+v", metrics)
		}
		return m.Digest(), nil
	}
	want := must(train(t.Context(), pipelines.Execution{Cache: t.TempDir(), Runner: runner.Direct}))

	cache, rounds := t.TempDir(), 0
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	_, err := train(ctx, pipelines.Execution{Cache: cache, Shards: 2, Monitor: &recorder{onAdvance: func(stage string) {
		if stage == "parts" {
			if rounds++; rounds == 3 {
				interrupt()
			}
		}
	}}})
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("the interrupted run ended with %v", err)
	}
	said := &recorder{}
	if got := must(train(t.Context(), pipelines.Execution{Cache: cache, Shards: 7, RoundsPerJob: 5, Monitor: said})); got != want {
		t.Error("other shards and an interruption give another model")
	}
	said.expect(t, "resuming after round")
}
