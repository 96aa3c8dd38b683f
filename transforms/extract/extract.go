// Package extract holds the Beam transforms from files to features in the cache. Each takes a
// PCollection<File> and returns a PCollection<Features> with one element for each clip.
// A short clip is one element, and a long recording is one for each chunk that its clips
// touch, as package recording cuts it. What the cache holds is not extracted again.
package extract

import (
	"image"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/recording"
	"example.com/kinema/transforms/stage"
)

func init() {
	stage.RegisterElement[File]()
	stage.RegisterElement[Features]()
}

// File is a video file, a folder of frames or an image, with the clips to cut from it. It is decoded once for all of them.
type File struct {
	Path  string
	Clips []Clip
	// Boxes tell [Motion] where the figure is, by frame index. With none the tracker finds it.
	Boxes map[int]plane.Rect
	// Crop and ChunkSeconds are as in [recording.File].
	Crop         image.Rectangle
	ChunkSeconds float64
}

// recording returns the file without its clips.
func (f File) recording() recording.File {
	return recording.File{Path: f.Path, Boxes: f.Boxes, Crop: f.Crop, ChunkSeconds: f.ChunkSeconds}
}

// ShardName implements [stage.Sharded].
func (f File) ShardName() string { return f.Path }

// Clip is a stretch of a file.
type Clip struct {
	// ID is the caller's own, and comes back with the clip's features.
	ID    int
	Range dataset.Range
}

// Features says where a clip's features are, or why it has none.
type Features struct {
	ID int
	// Key names the features in the cache. It is empty for a bad clip.
	Key string
	// Cached is whether they were there already.
	Cached bool
	// Fault is what is wrong with a bad clip.
	Fault string
}

// ShardName implements [stage.Sharded].
func (f Features) ShardName() string { return f.Key }
