package trajectory_test

import (
	"fmt"
	"math"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/trajectory"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/matrix"
)

// A synthetic pattern drifts one pixel to the right in each frame.
func Example() {
	const frames, lengthColumn = 16, 5
	var tracks, length float32
	options := trajectory.Published(false, frames)
	describer := options.Start(func(rows matrix.Dense) {
		for _, row := range rows.RowViews() {
			tracks, length = tracks+1, length+row[lengthColumn]
		}
	})
	for i := range frames {
		image := plane.New[uint8](160, 120)
		for at := range image.Pix {
			x, y := float64(at%image.W-i), float64(at/image.W)
			image.Pix[at] = uint8(128 + 60*math.Sin(x/4) + 60*math.Sin(y/5))
		}
		describer.Add(video.Frame{Index: i, Time: float64(i) / 30, Image: image})
	}
	describer.Close()
	fmt.Printf("rows of %d values, for tracks about %.0f pixels long\n", options.Layout().Width, length/tracks)
	// Output: rows of 436 values, for tracks about 15 pixels long
}
