package pipelines

import (
	"context"
	"fmt"

	"example.com/kinema/transforms/solve"
)

// Solve drives a problem of one's own to its end on Beam, and returns its last state. The problem's type must
// have been given to [solve.Register]. A call that was interrupted goes on from its last round when it is repeated.
//
// The cache knows a problem by its type and exported fields, so they must change whenever its data or code does.
func Solve[P solve.Problem[S, F], S, F any](ctx context.Context, problem P, e Execution) (state *S, err error) {
	err = e.drive(ctx, func(d *driver) error {
		d.Monitor.Begin("solver", "rounds", 0)
		solutions, err := solveAll(ctx, d, []P{problem})
		if err == nil {
			state = solutions[0].state
			d.Monitor.End(fmt.Sprintf("ended at round %d", solutions[0].Rounds))
		}
		return err
	})
	return state, err
}
