package video

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"example.com/kinema/internal/files"
)

var (
	videoExtensions = strings.Fields(`.3g2 .3gp .asf .avi .divx .dv .flv .gif .h264 .h265 .hevc .m2ts .m2v .m4v
		.mjpeg .mjpg .mkv .mod .mov .mp4 .mpeg .mpg .mts .mxf .ogv .seq .ts .vob .webm .wmv .y4m`)
	imageExtensions = strings.Fields(".bmp .jpeg .jpg .png .tif .tiff .webp")

	digitRun = regexp.MustCompile(`[0-9]+`)
)

// IsVideo reports whether the name has the extension of a video file, in any case.
func IsVideo(name string) bool { return slices.Contains(videoExtensions, extension(name)) }

// IsImage reports whether the name has the extension of a still image, in any case.
func IsImage(name string) bool { return slices.Contains(imageExtensions, extension(name)) }

func extension(name string) string { return strings.ToLower(filepath.Ext(name)) }

// frameFiles returns the paths of a folder's images in natural order: 2 comes before 10. It leaves out hidden files and subfolders.
func frameFiles(ctx context.Context, dir string) ([]string, error) {
	entries, err := files.Contents(ctx, dir)
	if err != nil {
		return nil, err
	}
	var paths []string
	keys := map[string]string{}
	for _, entry := range entries {
		if IsImage(entry.Location) {
			paths = append(paths, entry.Location)
			keys[entry.Location] = naturalKey(files.Base(entry.Location))
		}
	}
	slices.SortStableFunc(paths, func(a, b string) int { return cmp.Compare(keys[a], keys[b]) })
	return paths, nil
}

// naturalKey pads a name's numbers so that they sort by value as text.
func naturalKey(name string) string {
	const width = 20 // holds any 64-bit counter or timestamp
	return digitRun.ReplaceAllStringFunc(strings.ToLower(name), func(digits string) string {
		return strings.Repeat("0", max(0, width-len(digits))) + digits
	})
}
