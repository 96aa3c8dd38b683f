package report

import (
	"cmp"
	"context"
	"slices"

	"example.com/kinema/features/table"
	"example.com/kinema/model"
)

const (
	// Reliabilities are found for at most judgedRows training rows and as many scored ones, and for
	// fewer, down to fewestJudged, if they would hold over judgedValues values. A row costs about two predictions.
	judgedRows, fewestJudged, judgedValues = 2048, 32, 1 << 21
	// stripCells is the most cells in the strip that stands for a table's row.
	stripCells = 60
	// regionSide is the number of cells along each side of a picture.
	regionSide = 8
)

// reliability shows which values the kernel gave less than full weight. A value's loss is 1 − z.
type reliability struct {
	Fault string
	// Training and Scored count the rows that were looked at, and Lowered is the share of their values with any loss.
	Training, Scored int
	Lowered          float64
	// Losses are by column or by channel, the greatest first.
	Losses []loss
	// Samples are the rows that lost most. There are none if all lost the same.
	Samples []sample
	// Cells is the number of cells across each sample's heat.
	Cells int
}

// A loss is the share of its weight that something lost.
type loss struct {
	Name  string
	Share float64
	// Bar is that as a share of the greatest in its list.
	Bar float64
}

type sample struct {
	Item
	z     []float32
	Share float64
	// Worst are its columns or channels that lost most, and Heat is its strip of columns or its picture's regions.
	Worst []loss
	Heat  heat
	Film  film
}

func (r *Run) reliability(ctx context.Context) *reliability {
	v := r.Model.Vectors
	if v == nil || v.Added != nil || r.Model.Settings.Adaptation == model.None {
		return nil
	}
	section := new(reliability)
	samples, err := r.judge(ctx, section)
	if err != nil {
		return &reliability{Fault: err.Error()}
	}
	mean := make([]float32, v.Classifier.Width())
	for i, s := range samples {
		for l, z := range s.z {
			if z < 1 {
				mean[l] += 1 - z
				samples[i].Share += float64(1-z) / float64(len(mean))
				section.Lowered++
			}
		}
	}
	section.Lowered /= float64(max(len(samples), 1) * len(mean))
	for l := range mean {
		mean[l] = 1 - mean[l]/float32(max(len(samples), 1))
	}
	if slices.ContainsFunc(samples, func(s sample) bool { return !slices.Equal(s.z, samples[0].z) }) {
		slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(b.Share, a.Share) })
		section.Samples = slices.DeleteFunc(samples, func(s sample) bool { return s.Share == 0 })
	}

	if v.Columns != nil {
		section.Losses, section.Samples, section.Cells = columnLosses(v, mean, 10), first(section.Samples, 15), min(len(mean), stripCells)
		each(ctx, section.Samples, func(s *sample) { s.Worst, s.Heat = columnLosses(v, s.z, 4), strip(s.z, section.Cells) })
		return section
	}
	spans := v.Encoding.Vocabulary.Spans()
	section.Losses, section.Samples, section.Cells = channelLosses(spans, mean), first(section.Samples, pictured), regionSide
	each(ctx, section.Samples, func(s *sample) {
		s.Worst, s.Heat, s.Film = first(channelLosses(spans, s.z), 3), regions(spans, s.z), r.thumbnails(ctx, s.Item)
	})
	return section
}

// judge returns the reliabilities of the first rows, and counts those rows in the section.
func (r *Run) judge(ctx context.Context, section *reliability) (samples []sample, _ error) {
	classifier := r.Model.Vectors.Classifier
	rows, scored, err := r.Vectors(ctx, min(max(judgedValues/classifier.Width(), fewestJudged), judgedRows))
	if err != nil {
		return nil, err
	}
	for _, item := range r.Training[:len(rows)] {
		samples = append(samples, sample{Item: item})
	}
	for i, row := range scored {
		// The other adaptations judge only what they are trained on.
		if row != nil && r.Model.Settings.Adaptation == model.Neighbours {
			rows, samples = append(rows, row), append(samples, sample{Item: r.Scored.Answers[i].Item})
			section.Scored++
		}
	}
	section.Training = len(samples) - section.Scored
	z, err := classifier.Reliabilities(ctx, rows)
	for i, row := range z.RowViews() { // there are none if nothing was distrusted
		samples[i].z = row
	}
	return samples, err
}

// lost returns the sum of the losses of some values.
func lost(z []float32) (sum float64) {
	for _, value := range z {
		sum += float64(1 - value)
	}
	return sum
}

// greatest returns at most n of the losses that are above zero.
func greatest(losses []loss, n int) []loss {
	losses = slices.DeleteFunc(losses, func(l loss) bool { return l.Share <= 0 })
	slices.SortStableFunc(losses, func(a, b loss) int { return cmp.Compare(b.Share, a.Share) })
	losses = first(losses, n)
	for i, l := range losses {
		losses[i].Bar = l.Share / losses[0].Share
	}
	return losses
}

func columnLosses(v *model.Vectors, z []float32, n int) (losses []loss) {
	for l, value := range z {
		if value < 1 {
			losses = append(losses, loss{Name: columnName(v.Columns, l), Share: float64(1 - value)})
		}
	}
	return greatest(losses, n)
}

func columnName(columns *table.Columns, l int) string {
	if columns.Names != nil {
		return columns.Names[l]
	}
	return columns.Name(l)
}

// strip shades each run of columns by its greatest loss.
func strip(z []float32, across int) heat {
	var c cells
	for x := range across {
		share := float64(1 - slices.Min(z[x*len(z)/across:(x+1)*len(z)/across]))
		c.add(x, 0, share*share) // evenly, for shade takes the root
	}
	return c.heat("wrong")
}
