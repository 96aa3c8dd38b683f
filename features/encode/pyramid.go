package encode

// finest returns the coarsest grid whose cells make up every region of the pyramid, so that a row
// is summed once however many regions hold it. It returns the zero grid if that needs over maxCells.
func finest(pyramid []Grid) Grid {
	fine := Grid{1, 1}
	for _, g := range pyramid {
		if min(g.Across, g.Down) < 1 || max(g.Across, g.Down) > maxCells {
			return Grid{}
		}
		if fine = (Grid{commonMultiple(fine.Across, g.Across), commonMultiple(fine.Down, g.Down)}); fine.cells() > maxCells {
			return Grid{}
		}
	}
	return fine
}

func commonMultiple(a, b int) int {
	multiple := a
	for multiple%b != 0 {
		multiple += a
	}
	return multiple
}

func (g Grid) cells() int { return g.Across * g.Down }

// cell returns the number of the cell that holds a position, or of the nearest.
func (g Grid) cell(x, y float32) int {
	along := func(position float32, n int) int {
		if !(position > 0) {
			return 0
		}
		return min(int(min(position, 1)*float32(n)), n-1)
	}
	return along(y, g.Down)*g.Across + along(x, g.Across)
}

// regions lists the cells of the finest grid that make up each region, grid by grid and row by row.
func regions(pyramid []Grid) (all [][]int) {
	fine := finest(pyramid)
	for _, g := range pyramid {
		parts := make([][]int, g.cells())
		for cell := range fine.cells() {
			x, y := cell%fine.Across*g.Across/fine.Across, cell/fine.Across*g.Down/fine.Down
			parts[y*g.Across+x] = append(parts[y*g.Across+x], cell)
		}
		all = append(all, parts...)
	}
	return all
}
