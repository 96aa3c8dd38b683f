package efros

import (
	"iter"
	"math"
)

// ContextStep is the time between a frame and each of its context frames in turn, in seconds.
const ContextStep = 4.0 / Rate

// WithContext yields, for each frame, the motion images of n frames before it, of itself and of n frames after
// it, [ContextStep] apart. Where the clip ends or the figure leaves, the nearest frame with
// the figure stands in. A frame with no figure yields nil. The images are shared, not copied.
func WithContext(motions Stream, n int) iter.Seq2[[][]float32, error] {
	time := func(m Motion) float64 { return m.Time }
	return around(motions, time, float64(n+1)*ContextStep, func(near []Motion, at int) [][]float32 {
		if !near[at].Found() {
			return nil
		}
		seen, middle := stretch(near, at, Motion.Found)
		images, nearest := make([][]float32, 0, 2*n+1), 0
		for k := -n; k <= n; k++ {
			target := seen[middle].Time + float64(k)*ContextStep
			for nearest+1 < len(seen) && math.Abs(seen[nearest+1].Time-target) < math.Abs(seen[nearest].Time-target) {
				nearest++
			}
			images = append(images, seen[nearest].Image.Data)
		}
		return images
	})
}
