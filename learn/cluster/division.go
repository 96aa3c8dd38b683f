package cluster

// A division is a graph's clusters, with the sums from which their cut follows. Moving a point costs one row of the graph.
type division struct {
	graph           Graph
	degrees, selves []float64
	members, sizes  []int
	// ties[c][i] is the sum of point i's affinities to the members of cluster c, itself included.
	ties [][]float64
	// within is the part of each cluster's volume that stays inside it.
	within, volumes []float64
}

// newDivision returns a division into k clusters that has every point in the first.
func newDivision(g Graph, degrees []float64, k int) *division {
	n := len(degrees)
	d := &division{g, degrees, make([]float64, n), make([]int, n), make([]int, k), make([][]float64, k), make([]float64, k), make([]float64, k)}
	for c := range k {
		d.ties[c] = make([]float64, n)
	}
	for i, degree := range degrees {
		d.selves[i], d.ties[0][i] = g.self(i), degree
		d.volumes[0] += degree
	}
	d.sizes[0], d.within[0] = n, d.volumes[0]
	return d
}

// become moves each point to its given cluster.
func (d *division) become(members []int) {
	for i, c := range members {
		d.move(i, c)
	}
}

// after returns cluster c's sums once point i has joined it (+1) or left it (−1).
func (d *division) after(i, c int, sign float64) (within, volume float64) {
	return d.within[c] + sign*2*d.ties[c][i] + d.selves[i], d.volumes[c] + sign*d.degrees[i]
}

func (d *division) move(i, to int) {
	from := d.members[i]
	if from == to {
		return
	}
	d.within[from], d.volumes[from] = d.after(i, from, -1)
	d.within[to], d.volumes[to] = d.after(i, to, +1)
	d.graph.addRow(d.ties[from], i, -1)
	d.graph.addRow(d.ties[to], i, +1)
	d.sizes[from]--
	d.sizes[to]++
	d.members[i] = to
}

// escape is one cluster's term of the cut. A cluster of points that have no affinities is wholly cut, so that none is sought.
func escape(within, volume float64) float64 {
	if volume <= 0 {
		return 1
	}
	return min(max(1-within/volume, 0), 1)
}

func (d *division) cut() (sum float64) {
	for c, volume := range d.volumes {
		sum += escape(d.within[c], volume)
	}
	return sum
}

// improve moves each point in turn to the linked cluster where the cut is lowest, and reports whether any moved.
func (d *division) improve() (moved bool) {
	change := func(i, c int, sign float64) float64 {
		return escape(d.after(i, c, sign)) - escape(d.within[c], d.volumes[c])
	}
	for i, from := range d.members {
		to, lowest := from, 0.0
		for c, ties := range d.ties {
			if c == from || ties[i] <= leastGain*d.degrees[i] {
				continue
			}
			if rise := change(i, c, +1); to == from || rise < lowest {
				to, lowest = c, rise
			}
		}
		if to != from && d.sizes[from] > 1 && lowest+change(i, from, -1) < -leastGain {
			d.move(i, to)
			moved = true
		}
	}
	return moved
}

func (d *division) centrality() []float64 {
	centrality := make([]float64, len(d.members))
	for i, c := range d.members {
		centrality[i] = d.ties[c][i] - d.selves[i]
	}
	return centrality
}
