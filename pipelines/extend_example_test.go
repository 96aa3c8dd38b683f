package pipelines_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"example.com/kinema/features/encode"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/model"
	"example.com/kinema/pipelines"
)

// changes is a kind of descriptor: a row says how much each line of an 8 × 8 block has changed since the last frame.
type changes struct{}

const blockSide = 8

func (changes) Reading() video.Options { return video.Options{MaxSide: 64} }

func (changes) Layout() encode.Layout {
	return encode.Layout{Width: blockSide + 1, Channels: []encode.Channel{{Name: "change", Size: blockSide + 1, Words: encode.Plan{Size: 32}}}}
}

func (changes) Start(emit func(matrix.Dense)) encode.Describer { return &differ{emit: emit} }

type differ struct {
	emit func(matrix.Dense)
	last []byte
}

func (d *differ) Add(f video.Frame) {
	rows, p := matrix.Dense{Cols: blockSide + 1}, f.Image
	for top := 0; d.last != nil && top+blockSide <= p.H; top += blockSide {
		for left := 0; left+blockSide <= p.W; left += blockSide {
			row, total := make([]float32, blockSide, blockSide+1), float32(0)
			for i := range blockSide * blockSide {
				at := (top+i/blockSide)*p.W + left + i%blockSide
				change := float32(math.Abs(float64(p.Pix[at])-float64(d.last[at]))) / 255
				row[i/blockSide], total = row[i/blockSide]+change, total+change
			}
			if total > 1 {
				rows.Append(append(row, 4*float32(top)/float32(p.H)))
			}
		}
	}
	d.last = append(d.last[:0], p.Pix...)
	d.emit(rows)
}

func (*differ) Close() {}

// centroids is a classifier: the class whose mean is nearest wins.
type centroids struct {
	Means matrix.Dense `json:"means,omitzero"`
}

func fitCentroids(_ context.Context, e model.Examples, _ model.Settings) (*centroids, error) {
	c, seen := &centroids{matrix.New(e.Count, len(e.X[0]))}, make([]float32, e.Count)
	for i, y := range e.Classes {
		seen[y]++
		for j, mean := range c.Means.Row(y) {
			c.Means.Row(y)[j] += (e.X[i][j] - mean) / seen[y]
		}
	}
	return c, nil
}

func (c *centroids) Width() int { return c.Means.Cols }

func (c *centroids) Check() error {
	if c.Means.Rows == 0 {
		return errors.New("it has no means")
	}
	return nil
}

func (c *centroids) Decide(_ context.Context, rows [][]float32) (matrix.Dense, error) {
	decisions := matrix.New(len(rows), c.Means.Rows)
	for i, row := range rows {
		for y, mean := range c.Means.RowViews() {
			for j, x := range row {
				decisions.Row(i)[y] -= (x - mean[j]) * (x - mean[j])
			}
		}
	}
	return decisions, nil
}

func init() {
	model.RegisterFeatures("changes", model.Clips, 1, func(model.Settings) changes { return changes{} })
	model.RegisterClassifier("centroids", model.Learner[*centroids]{Fit: fitCentroids, Version: 1})
}

// One registration each gives a new descriptor and a new classifier all of extraction,
// caching, cross-validation, calibration, the report, the model's file and prediction.
func Example_extending() {
	ctx, dir := context.Background(), must(os.MkdirTemp("", ""))
	defer func() { _ = os.RemoveAll(dir) }()

	training := pipelines.Training{Data: pipelines.Data{Location: clips}, Out: filepath.Join(dir, "run")}
	training.Settings.Method, training.Settings.Features = "centroids", "changes"
	must(pipelines.Train(ctx, training, pipelines.Execution{Cache: filepath.Join(dir, "cache")}))

	m := must(model.Load(training.Out))
	p := must(m.Predict(ctx, filepath.Join(clips, "walk", "p0.avi"), nil))
	fmt.Printf("%T on %T: %s\n", m.Vectors.Added.Classifier, m.Vectors.Encoding.Descriptors.Features(), m.Classes[p.Class])
	// Output: *pipelines_test.centroids on pipelines_test.changes: walk
}
