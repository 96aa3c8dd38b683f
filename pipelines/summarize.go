package pipelines

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/fragment"
	"example.com/kinema/internal/setting"
	"example.com/kinema/learn/cluster"
	"example.com/kinema/transforms/extract"
)

const (
	// DefaultClusters is as many as the paper's Fig. 6 shows.
	DefaultClusters = 5
	// MaxClusters is more than a summary can usefully have.
	MaxClusters = 50
	// examples is how many fragments stand for a cluster.
	examples = 3
)

// SummaryRequest asks for the movements that recur in one class of clips, or in several pooled.
type SummaryRequest struct {
	Footage
	Classes []string `flag:"class" arg:"name" help:"name of the class; repeat it to pool several"`
	// Clusters is up to [MaxClusters].
	Clusters int  `flag:",positive" arg:"N" help:"number of groups"`
	Plain    bool `help:"use the plain kernel, in which labels play no part"`
	// Out may be empty, for no files.
	Out   string `arg:"folder" help:"folder to write to"`
	Force bool   `help:"replace a summary that is in the folder"`
	Seed  uint64
}

func init() { setting.Defaults(SummaryRequest{Clusters: DefaultClusters}) }

// Check returns an error if the request is wrong whatever the clips hold.
func (r SummaryRequest) Check() error {
	switch {
	case len(r.Classes) == 0:
		return errors.New("a class is needed")
	case r.Clusters < 0 || r.Clusters > MaxClusters:
		return fmt.Errorf("clusters must be from 1 to %d", MaxClusters)
	}
	return r.Data.Check()
}

// Summary is what [Summarize] found, as its index file has it.
type Summary struct {
	Classes []string `json:"classes"`
	// Fragments were clustered. They are from Clips clips, and start Step frames apart.
	Fragments int `json:"fragments"`
	Clips     int `json:"clips"`
	Step      int `json:"step"`
	// Cut is the normalised cut: the sum over the clusters of the share of their links that leave them.
	Cut float64 `json:"cut"`
	// Clusters are in order of size, the largest first.
	Clusters []Cluster `json:"clusters"`
	// Skipped lists the training clips that could not be used.
	Skipped []Skipped `json:"skipped,omitempty"`
}

// Cluster is a group of similar fragments.
type Cluster struct {
	// Filmstrip is the name of its picture in the summary's folder.
	Filmstrip string `json:"filmstrip"`
	// Fragments counts its members, Clips the clips that they are from, and Labels the members of each class.
	Fragments int            `json:"fragments"`
	Clips     int            `json:"clips"`
	Labels    map[string]int `json:"labels"`
	// Examples are its most central fragments.
	Examples []Excerpt `json:"examples"`
}

// Excerpt is one fragment of a training clip.
type Excerpt struct {
	// Video is the name of its clip in the summary's folder.
	Video string `json:"video"`
	Path  string `json:"path"`
	Label string `json:"label"`
	// Start is in seconds from the start of the file. The frames count from 0, and the end is excluded.
	Start      float64 `json:"start"`
	StartFrame int     `json:"start_frame"`
	EndFrame   int     `json:"end_frame"`

	row    dataset.Row
	frames []fragment.Frame
}

// Summarize groups the fragments of some classes' training clips by the normalised cut, and
// shows each cluster by its most central fragments (Antic and Ommer, Sec. 3).
func Summarize(ctx context.Context, r SummaryRequest, e Execution) (summary *Summary, err error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	r.Classes, r.Clusters = slices.Compact(slices.Sorted(slices.Values(r.Classes))), cmp.Or(r.Clusters, DefaultClusters)
	err = e.drive(ctx, func(d *driver) error {
		f, err := d.loadFootage(ctx, r.Footage)
		if err != nil {
			return err
		}
		known := dataset.Classes(f.rows)
		if at := slices.IndexFunc(r.Classes, func(c string) bool { return !slices.Contains(known, c) }); at >= 0 {
			return fmt.Errorf("there is no class %q; the classes are %q", r.Classes[at], known)
		}
		if r.Out == "" {
			summary, err = d.summarise(ctx, r, f)
			return err
		}
		old, err := earlierSummary(ctx, r, f.rows)
		if err != nil {
			return err
		}
		if summary, err = d.summarise(ctx, r, f); err != nil {
			return err
		}
		return summary.write(ctx, r.Out, old, d.crop)
	})
	return summary, err
}

func (d *driver) summarise(ctx context.Context, r SummaryRequest, f *footage) (*Summary, error) {
	clips, others, err := d.clipsToSummarise(ctx, r, f)
	if err != nil {
		return nil, err
	}
	library := fragment.Library{Likeness: fragment.Action}
	if err := d.gather(ctx, &library, clips, 0); err != nil {
		return nil, err
	}
	all := library.Fragments
	if len(all) < r.Clusters {
		return nil, fmt.Errorf("the clips of %q have %d fragments, too few for %d clusters", r.Classes, len(all), r.Clusters)
	}
	search := fragment.Search{X: fragment.Vectors(all), Mirror: f.mirror, Count: fragment.Neighbours}
	if !r.Plain {
		contrast := fragment.Library{Likeness: fragment.Action, Limit: len(all)}
		if err := d.gather(ctx, &contrast, others, len(clips)); err != nil {
			return nil, err
		}
		z, err := d.adapt(ctx, slices.Concat(all, contrast.Fragments), slices.Concat(clips, others))
		if err != nil {
			return nil, err
		}
		search.Z = z[:len(all)]
	}
	matches, err := d.match(ctx, search, search.X, search.Z, fragment.Episodes(all))
	if err != nil {
		return nil, err
	}
	p, err := cluster.NormalisedCut(ctx, fragment.Graph(all, matches), r.Clusters, cluster.Options{Seed: r.Seed})
	if err != nil {
		return nil, err
	}
	if !p.Converged {
		d.Monitor.Warn("the normalised cut stopped at its limit on rounds, so the clusters may not be the best")
	}
	s := &Summary{Classes: r.Classes, Fragments: len(all), Clips: len(clips), Step: library.Step(), Cut: p.Cut, Skipped: f.skipped}
	for c := range r.Clusters {
		described, err := d.describeCluster(ctx, all, clips, p, c)
		if err != nil {
			return nil, err
		}
		s.Clusters = append(s.Clusters, described)
	}
	return s, nil
}

// clipsToSummarise extracts the clips of the classes and, for Eq. 6 to tell them from, as many of the other classes.
func (d *driver) clipsToSummarise(ctx context.Context, r SummaryRequest, f *footage) (clips, others []clip, err error) {
	rows, err := d.present(ctx, f, r.Seed)
	if err != nil {
		return nil, nil, err
	}
	wanted := func(row dataset.Row) bool { return slices.Contains(r.Classes, row.Label) }
	spare := count(rows, wanted)
	rows = slices.DeleteFunc(rows, func(row dataset.Row) bool {
		if wanted(row) {
			return false
		}
		spare--
		return spare < 0 || r.Plain
	})
	boxes, err := d.loadBoxes(f.boxes, f.rows)
	if err != nil {
		return nil, nil, err
	}
	extracted, err := d.fragmentsOf(ctx, f, rows, boxes)
	if err != nil {
		return nil, nil, err
	}
	for _, c := range extracted {
		if wanted(c.Row) {
			clips = append(clips, c)
		} else {
			others = append(others, c)
		}
	}
	for _, class := range r.Classes {
		if !slices.Contains(dataset.Classes(rowsOf(clips)), class) {
			return nil, nil, fmt.Errorf("no clip of the class %q can be used", class)
		}
	}
	return clips, others, nil
}

func (d *driver) describeCluster(ctx context.Context, all []fragment.Fragment, clips []clip, p cluster.Partition, which int) (Cluster, error) {
	c, sources := Cluster{Filmstrip: fmt.Sprintf("cluster-%d.png", which+1), Labels: map[string]int{}}, map[int]bool{}
	for i, f := range all {
		if p.Members[i] == which {
			c.Fragments++
			c.Labels[clips[f.Clip].Label]++
			sources[f.Clip] = true
		}
	}
	c.Clips = len(sources)
	for rank, f := range fragment.Central(all, p, which, examples) {
		from := clips[f.Clip]
		frames, err := extract.LoadFragments(ctx, d.stage.Cache, from.Key)
		if err != nil {
			return c, err
		}
		frames = slices.Clone(frames[f.Start:][:fragment.Length])
		c.Examples = append(c.Examples, Excerpt{
			Video: fmt.Sprintf("cluster-%d-%d.mp4", which+1, rank+1), Path: from.Name, Label: from.Label,
			Start: frames[0].Time, StartFrame: frames[0].Index, EndFrame: frames[fragment.Length-1].Index + 1, row: from.Row, frames: frames,
		})
	}
	return c, nil
}
