package svm

// workingSet returns the rows for the next round, in order: some that moved in the last and are still
// free, which keeps rounds from undoing each other, and then the worst violators of each direction.
func (p *problem) workingSet(at standing, moved []int) []int {
	var free []int
	for _, i := range moved {
		if p.free(i) {
			free = append(free, i)
		}
	}
	chosen, keep := make([]bool, len(p.beta)), min(len(free), workingRows/2)
	for nth := range keep {
		chosen[free[nth*len(free)/keep]] = true
	}
	each := (workingRows - keep) / 2
	return p.withViolators(at, chosen, each, each)
}

// grades is how finely violations are ranked. Counting the rows of each grade takes a fraction of the time of a heap.
const grades = 1024

// A ranking counts rows by how far they violate in one direction. Grade 0 is for those that are out of the question.
type ranking [grades + 1]int32

// cut returns the lowest grade that the worst n rows reach, and how many rows of that grade are among them.
func (r *ranking) cut(n int) (grade, room int) {
	for grade = grades; grade > 1 && int(r[grade]) < n; grade-- {
		n -= int(r[grade])
	}
	return grade, n
}

// withViolators returns, in order, the chosen rows and at most the given numbers of others that most want to rise and to fall.
func (p *problem) withViolators(at standing, chosen []bool, rising, falling int) (rows []int) {
	// A row that is further than the gap from violating is not likely to move.
	lowest, highest, scale := at.bottom-at.gap(), at.top+at.gap(), grades/(2*at.gap())
	var ups, downs ranking
	graded := make([][2]uint16, len(p.beta))
	for i, g := range p.gradient {
		other := bit(!chosen[i])
		up := min(max(int((g-lowest)*scale), 0), grades) * (bit(p.canRise(i)) & other)
		down := min(max(int((highest-g)*scale), 0), grades) * (bit(p.canFall(i)) & other)
		graded[i] = [2]uint16{uint16(up), uint16(down)}
		ups[up]++
		downs[down]++
	}
	upCut, upRoom := ups.cut(rising)
	downCut, downRoom := downs.cut(falling)
	for i, grade := range graded {
		switch up, down := int(grade[0]), int(grade[1]); {
		case chosen[i] || up > upCut || down > downCut:
		case up == upCut && upRoom > 0:
			upRoom--
		case down == downCut && downRoom > 0:
			downRoom--
		default:
			continue
		}
		rows = append(rows, i)
	}
	return rows
}

// unsettled returns the rows that shrinking keeps: all but those whose gradient presses them firmly against a bound.
func (p *problem) unsettled(at standing) []int {
	rows, count := make([]int, len(p.beta)), 0
	for i, g := range p.gradient {
		rows[count] = i
		count += bit(g >= at.bottom)&bit(p.canRise(i)) | bit(g <= at.top)&bit(p.canFall(i))
	}
	return rows[:count]
}
