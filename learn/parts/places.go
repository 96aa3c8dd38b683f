package parts

import "image"

// Places returns the cells that each of class y's patches covers, in the order of a labelling, and
// each patch's parent in the tree. The first patch is the root, whose parent is -1.
func (f *Frame) Places(y int) (cells []image.Rectangle, parents []int) {
	m := f.model
	patches, tree := f.proposal(y)
	for j, p := range patches {
		corner := image.Pt(int(p.corner)%m.Width, int(p.corner)/m.Width)
		cells, parents = append(cells, image.Rect(0, 0, m.Side, m.Side).Add(corner)), append(parents, int(tree[j]))
	}
	parents[0] = -1
	return cells, parents
}
