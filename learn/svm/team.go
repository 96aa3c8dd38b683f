package svm

import "context"

const (
	// teamClasses is the fewest machines that are solved together. With fewer, each needs too many of the rows.
	teamClasses = 16
	// teamRows bounds a team's machines times their rows, which take 48 bytes each.
	teamRows = 6 << 20
	// A machine's first turn is on so few rows of each side. It only serves to rank the rest.
	firstPositive, firstNegative = 32, 128
	// A later turn adds up to this many violators for each row of the machine's class.
	growth = 6
)

// together reports whether the machines are solved as teams.
func (j *job) together() bool { return j.machines >= teamClasses && len(j.classes) > wholeRows }

// solveTeam solves problems on the whole kernel, and returns their solutions without α.
//
// With many classes each machine needs few rows, but between them they need nearly all, and each row many times. So they
// take turns. Each solves for its support vectors and worst violators alone, and then one pass over the kernel updates every
// gradient. Few passes are needed. A machine's result does not depend on who else is in its team.
func (j *job) solveTeam(ctx context.Context, team []*problem) ([]Solution, error) {
	if !j.together() {
		d := descent{job: j}
		at, err := d.solve(ctx, team[0], j.Tolerance)
		return []Solution{d.solution(team[0], at)}, err
	}
	solutions, members := make([]Solution, len(team)), make([]*member, len(team))
	for k, p := range team {
		members[k] = &member{descent{job: j}, p, newProgress(), &solutions[k]}
	}
	for len(members) > 0 {
		var changes []change
		var left []*member
		for _, m := range members {
			c, over, err := m.turn(ctx)
			if err != nil {
				return nil, err
			}
			if !over {
				changes, left = append(changes, c), append(left, m)
			}
		}
		if err := j.all.apply(ctx, changes...); err != nil {
			return nil, err
		}
		members = left
	}
	return solutions, nil
}

// A member is one machine of a team.
type member struct {
	descent
	p    *problem
	best *progress
	end  *Solution
}

// turn improves β and returns what the gradient is owed, or else records the solution.
func (m *member) turn(ctx context.Context) (c change, over bool, err error) {
	p := m.p
	at, err := p.standing()
	if err != nil || m.over(at, m.Tolerance, m.best) {
		*m.end = m.solution(p, at)
		return c, true, err
	}
	chosen, support, positives := make([]bool, len(p.beta)), 0, 0
	for i, beta := range p.beta {
		chosen[i] = beta != 0
		support, positives = support+bit(beta != 0), positives+bit(p.high[i] > 0)
	}
	more := max(workingRows, growth*positives, support)
	rising, falling := more, more
	if support == 0 {
		rising, falling = firstPositive, firstNegative
	}
	rows := p.withViolators(at, chosen, rising, falling)
	m.given.narrow(p.kernel, rows)
	part := p.part(m.given, rows)
	_, err = m.solve(ctx, part, m.Tolerance)
	return p.set(rows, part.beta), false, err
}
