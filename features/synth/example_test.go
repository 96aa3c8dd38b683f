package synth_test

import (
	"fmt"
	"log"

	"example.com/kinema/features/synth"
)

// A runner crosses the frame and leaves it.
func Example() {
	clip := synth.Clip{Action: "run", Person: 3, FPS: 0.5, Seconds: 6}
	for frame, err := range clip.Frames() {
		if err != nil {
			log.Fatal(err)
		}
		_, inView := clip.Box(frame.Time)
		fmt.Printf("%v s: %d×%d, in view: %v\n", frame.Time, frame.Image.W, frame.Image.H, inView)
	}
	// Output:
	// 0 s: 160×120, in view: true
	// 2 s: 160×120, in view: true
	// 4 s: 160×120, in view: false
}
