package trajectory

import (
	"os"
	"path/filepath"
	"testing"

	"gonum.org/v1/gonum/stat"

	"example.com/kinema/features/video"
	"example.com/kinema/internal/npy"
	"example.com/kinema/learn/matrix"
)

func describe(o Options, frames []video.Frame) (all matrix.Dense) {
	d := o.Start(func(rows matrix.Dense) {
		for _, row := range rows.RowViews() {
			all.Append(row)
		}
	})
	for _, f := range frames {
		d.Add(f)
	}
	d.Close()
	return all
}

func columnMeans(m matrix.Dense) []float64 {
	means := make([]float64, m.Cols)
	for i, v := range m.Data {
		means[i%m.Cols] += float64(v) / float64(m.Rows)
	}
	return means
}

func TestRowsResembleTheOriginalProgramsOnKTH(t *testing.T) {
	data := os.Getenv("KINEMA_DATA")
	if data == "" {
		t.Skip("KINEMA_DATA is not set, so the public clip and its reference rows are missing")
	}
	file, err := os.Open(filepath.Join(data, "kth", "person01_boxing_d1.trajectories.npy"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = file.Close() }()
	reference := matrix.Dense{Rows: 2092, Cols: 436}
	if reference.Data, err = npy.Read(file, reference.Rows, reference.Cols); err != nil {
		t.Fatal(err)
	}
	var frames []video.Frame
	clip := filepath.Join(data, "kth", "clips", "boxing", "person01_boxing_d1_uncomp.avi")
	for f, err := range video.Frames(t.Context(), clip, Published(false, 0).Reading()) {
		if err != nil {
			t.Fatal(err)
		}
		frames = append(frames, f)
	}

	o := Published(false, len(frames))
	rows := describe(o, frames)
	t.Logf("%d rows", rows.Rows)
	if ratio := float64(rows.Rows) / float64(reference.Rows); ratio < 0.75 || ratio > 1.25 {
		t.Errorf("%d rows, want within 25%% of %d", rows.Rows, reference.Rows)
	}
	got, want := columnMeans(rows), columnMeans(reference)
	for i := range leadingColumns {
		if ratio := got[i] / want[i]; ratio < 0.75 || ratio > 1.25 {
			t.Errorf("column %d has a mean of %.3g, want about %.3g", i, got[i], want[i])
		}
	}
	for _, c := range o.Layout().Channels {
		r := stat.Correlation(got[c.Offset:][:c.Size], want[c.Offset:][:c.Size], nil)
		t.Logf("%s: %.3f", c.Name, r)
		if !(r >= 0.95) {
			t.Errorf("the mean %s correlates with the reference's at %.3f, want 0.95", c.Name, r)
		}
	}
}
