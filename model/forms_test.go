package model

import (
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/kinema/features/synth"
	"example.com/kinema/features/trajectory"
	"example.com/kinema/learn/matrix"
)

// TestVideoAsItComes takes forms of one synthetic clip through the features of both families.
func TestVideoAsItComes(t *testing.T) {
	const (
		h264 = " -c:v libx264 -preset ultrafast -crf 18"
		hevc = " -pix_fmt yuv420p10le -c:v libx265 -preset ultrafast -crf 18 -x265-params log-level=error"
		hdr  = "-vf format=gbrp,zscale=tin=bt709:pin=bt709:p=bt2020:m=bt2020nc:r=limited:npl=203:t="
	)
	dir := t.TempDir()
	source := filepath.Join(dir, "source.avi")
	must(0, synth.Clip{Action: "wave", Person: 40, FPS: 50, Seconds: 0.8}.Save(t.Context(), source))
	parts, kernel := must(Load(fixture("mmhcrf"))), must(Load(fixture("trajectories")))
	kernel.Vectors.Encoding.Descriptors = DescriptorsOf(trajectory.Options{Side: 120}) // as training now sets it

	// A form is either "wave", or has a fault, or has some answer.
	const right, either = "wave", ""
	for _, c := range []struct{ name, flags, byParts, byKernel string }{
		{"hlg.mov", hdr + "arib-std-b67" + hevc, right, right},
		{"pq.mp4", hdr + "smpte2084" + hevc, right, right},
		{"240.mp4", "-vf framerate=240" + h264, right, right},
		{"film.mp4", "-r 24000/1001" + h264, right, right},
		{"4k.mp4", "-vf fps=15,scale=2880:2160:flags=fast_bilinear,pad=3840:2160:-1:-1" + h264, right, right},
		{"interlaced.ts", "-vf interlace -flags +ildct+ilme -c:v mpeg2video -q:v 2", right, right},
		{"animated.gif", "-vf fps=12.5,format=gray", right, right},
		{"black-ends.mp4", "-vf fps=25,tpad=start=15:stop=15" + h264, right, right},
		{"small.mp4", "-vf scale=54:40" + h264, right, either},
		{"one-frame.mp4", "-frames 1" + h264, ErrNoFigure.Error(), either},
		{"black.mp4", "-vf lutyuv=y=16" + h264, ErrNoFigure.Error(), ErrBlank.Error()},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(dir, c.name)
			log, err := exec.Command("ffmpeg", append(append([]string{"-v", "error", "-i", source}, strings.Fields(c.flags)...), path)...).CombinedOutput()
			if strings.Contains(string(log), "No such filter") || strings.Contains(string(log), "Unknown encoder") {
				t.Skipf("this ffmpeg cannot make it: %s", log)
			} else if err != nil {
				t.Fatalf("%v: %s", err, log)
			}
			for m, want := range map[*Model]string{parts: c.byParts, kernel: c.byKernel} {
				p, err := m.Predict(t.Context(), path, nil)
				got := m.Classes[p.Class]
				if errors.Is(err, ErrNoFigure) || errors.Is(err, ErrBlank) {
					got = strings.TrimPrefix(err.Error(), path+": ")
				} else if err != nil || !matrix.Finite(p.Scores) {
					t.Fatalf("%s: %v, %v", m.Settings.Method, p.Scores, err)
				}
				if want != either && got != want {
					t.Errorf("%s: %s with %v, want %s", m.Settings.Method, got, p.Scores, want)
				}
			}
		})
	}
}
