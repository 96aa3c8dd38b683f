package stage_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/transforms/stage"
)

func ExampleCause() {
	fromRunner := fmt.Errorf("bundle 7 of plan 3 failed:\n%v\nParDo[...]", stage.Fail(errors.New("the disk is full")).Error())
	fmt.Println(stage.Cause(fromRunner))
	// Output: the disk is full true
}

func TestCollectFailsIfTheJobDidNotFinish(t *testing.T) {
	_, s := beam.NewPipelineWithRoot()
	if got, err := stage.Collect[int](s, t.TempDir(), beam.Create(s, 1))(t.Context()); err == nil {
		t.Errorf("a job that never ran gave %v", got)
	}
}
