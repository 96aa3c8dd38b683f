package video_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"example.com/kinema/features/plane"
	"example.com/kinema/features/video"
)

// Write a second of black video, and read it back smaller and at a lower rate.
func Example() {
	ctx := context.Background()
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}
	path := filepath.Join(dir, "black.mp4")
	pictures := slices.Repeat([]plane.Bytes{plane.New[uint8](320, 240)}, 30)
	if err := video.Write(ctx, path, 30, slices.Values(pictures)); err != nil {
		log.Fatal(err)
	}

	for frame, err := range video.Frames(ctx, path, video.Options{MaxSide: 120, Rate: 3}) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Printf("frame %d at %.2f s, %d×%d\n", frame.Index, frame.Time, frame.Image.W, frame.Image.H)
	}
	_ = os.RemoveAll(dir)
	// Output:
	// frame 0 at 0.00 s, 160×120
	// frame 10 at 0.33 s, 160×120
	// frame 20 at 0.67 s, 160×120
}
