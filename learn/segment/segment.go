// Package segment turns scores that change from moment to moment into labelled stretches
// of time, as they arrive, and scores such stretches against the truth. Times are in seconds.
package segment

import (
	"math"
	"slices"
)

const (
	// leastLookahead is how far past a step the smoother sees, at least, before it decides.
	leastLookahead = 2
	// slack keeps rounding from making a stretch of exactly the minimum duration too short.
	slack = 1e-6
)

// Step is a short time, with a finite score for each label. Each step starts where the one before ends.
type Step struct {
	Start, End float64
	Scores     []float32
}

// Smoother labels steps as they arrive. It seeks the labels y that maximise
//
//	Σ (End − Start) · Scores[y]  −  Penalty · (the number of changes of label)
//
// among those in which every run of one label lasts MinDuration or more, unless it is the only run.
// To bound its delay, it waits for twice its lookahead of steps, solves for those exactly, given
// what it has decided before, and keeps the first half. The zero value gives each step its best label.
type Smoother struct {
	// Penalty and MinDuration are not negative, and do not change after the first step.
	Penalty, MinDuration float64

	waiting []Step
	last    *run // that was decided, which may go on
}

// A run is a label, and when it began.
type run struct {
	label int
	since float64
}

// lookahead leaves time for a run that has just begun to reach its minimum, and to repay the changes at both its ends.
func (s *Smoother) lookahead() float64 { return leastLookahead + s.MinDuration + 4*s.Penalty }

// Add takes the next step, which it keeps, and returns the labels of the earliest steps that had none, if they are now decided.
func (s *Smoother) Add(step Step) []int {
	s.waiting = append(s.waiting, step)
	if step.End-s.waiting[0].End < 2*s.lookahead() {
		return nil
	}
	return s.decide(s.solve(false)[:slices.IndexFunc(s.waiting, func(w Step) bool { return w.End > step.End-s.lookahead() })])
}

// Close returns the labels of all steps that had none.
func (s *Smoother) Close() []int {
	if len(s.waiting) == 0 {
		return nil
	}
	return s.decide(s.solve(true))
}

func (s *Smoother) decide(labels []int) []int {
	for i, label := range labels {
		if s.last == nil || s.last.label != label {
			s.last = &run{label, s.waiting[i].Start}
		}
	}
	s.waiting = slices.Delete(s.waiting, 0, len(labels))
	return labels
}

// A path is the best labelling of the steps before some step, known by its value and its last run.
type path struct {
	value        float64
	label, first int
}

func better(a, b path) path {
	if b.value > a.value {
		return b
	}
	return a
}

// solve labels the waiting steps, by dynamic programming over where runs begin, in time
// steps × labels. Unless these are the final steps, the last run may still be too short.
func (s *Smoother) solve(final bool) []int {
	steps, none := s.waiting, path{value: math.Inf(-1)}
	// sums[t][y] is label y's total over the steps before t.
	sums := [][]float64{make([]float64, len(steps[0].Scores))}
	for t, step := range steps {
		sums = append(sums, slices.Clone(sums[t]))
		for y, score := range step.Scores {
			sums[t+1][y] += (step.End - step.Start) * float64(score)
		}
	}
	// ended[t] is the best path that may change its label at step t. ripe[y] is the best
	// whose last run has label y and has lasted long enough, with y's total taken off its value.
	ended, ripe := slices.Repeat([]path{none}, len(steps)+1), slices.Repeat([]path{none}, len(sums[0]))
	next, carried := 0, s.last != nil // the first step, and the decided run, that ripe does not yet allow for
	if !carried || steps[0].Start-s.last.since >= s.MinDuration-slack {
		ended[0].value = 0
	}
	// best returns the best path up to step t whose last run began by a time.
	best := func(t int, latest float64) path {
		if carried && s.last.since <= latest+slack {
			ripe[s.last.label], carried = path{0, s.last.label, 0}, false
		}
		for ; next < t && steps[next].Start <= latest+slack; next++ {
			for y := range ripe {
				ripe[y] = better(path{ended[next].value - s.Penalty - sums[next][y], y, next}, ripe[y]) // in a tie the change comes late
			}
		}
		found := none
		for y, p := range ripe {
			found = better(found, path{p.value + sums[t][y], y, p.first})
		}
		return found
	}
	for t, step := range steps {
		ended[t+1] = best(t+1, step.End-s.MinDuration)
	}
	if end := len(steps); !final || ended[end] == none {
		ended[end] = best(end, math.Inf(1))
	}
	labels := make([]int, len(steps))
	for t := len(steps); t > 0; t = ended[t].first {
		for i := ended[t].first; i < t; i++ {
			labels[i] = ended[t].label
		}
	}
	return labels
}
