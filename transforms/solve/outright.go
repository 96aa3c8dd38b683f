package solve

// Outright is a [Problem] that may need no rounds. A cluster is then spared a job full of idle ones.
type Outright interface {
	// SolvedByStart reports whether the first state is the last.
	SolvedByStart() bool
}

func (once[S]) SolvedByStart() bool { return true }

// SolvedByStart implements [Outright].
func (t *Trial) SolvedByStart() bool { return !t.adapts() }
