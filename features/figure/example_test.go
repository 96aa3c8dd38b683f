package figure_test

import (
	"fmt"
	"log"

	"example.com/kinema/features/figure"
	"example.com/kinema/features/synth"
)

func ExampleTrack() {
	clip := synth.Clip{Action: "wave", Seconds: 2}
	onTarget := 0
	for sighting, err := range figure.Track(clip.Frames()) {
		if err != nil {
			log.Fatal(err)
		}
		truth, _ := clip.Box(sighting.Time)
		if sighting.Found && truth.Contains(sighting.Box.Centre()) {
			onTarget++
		}
	}
	fmt.Println(onTarget, "frames on target")
	// Output: 50 frames on target
}
