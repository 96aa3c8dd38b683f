package pipelines

import (
	"os"
	"testing"
)

func TestAStoredSolverStateIsStillBelieved(t *testing.T) {
	file, err := os.ReadFile("../testdata/registry1/registry/versions/000002-UPRLP2JZ/" + solverName)
	if err != nil || unseal(file).Machines == nil {
		t.Errorf("the stored state was passed over (%v)", err)
	}
}
