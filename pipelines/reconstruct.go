package pipelines

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/fragment"
	"example.com/kinema/internal/files"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/model"
	"example.com/kinema/transforms/extract"
	"example.com/kinema/transforms/fragments"
	"example.com/kinema/transforms/stage"
)

// sectionFrames is how many frames are rebuilt together. Their sums take 25 MB.
const sectionFrames = 100

// The ways to choose the fragments that rebuild a clip.
const (
	byPlainKernel = iota
	byAdaptedKernel
	atRandom
	ways
)

// ReconstructRequest asks for a clip to be rebuilt from fragments of others.
type ReconstructRequest struct {
	Footage
	// Clip is a video file or a folder of frames, and Range the part of it to rebuild.
	Clip  string
	Range dataset.Range
	// Out may be empty, for no video.
	Out   string `arg:"file" help:"video file to write"`
	Force bool   `help:"replace the file if it is there"`
	Seed  uint64
}

// Check returns an error if the request is wrong whatever the clips hold.
func (r ReconstructRequest) Check() error {
	start, end := r.Range.Start, r.Range.End
	if !(start >= 0 && (end == 0 || end > start) && max(start, end) < math.MaxFloat32) {
		return errors.New("the start must be 0 or more seconds, and the end after it")
	}
	return r.Data.Check()
}

// Reconstruction says how well a clip was rebuilt.
type Reconstruction struct {
	Frames int `json:"frames"`
	// Fragments is how many there were to choose from, and Clips how many clips they were from.
	Fragments int `json:"fragments"`
	Clips     int `json:"clips"`
	// These are root-mean-square errors in grey levels from 0 to 255, within the window round the figure.
	// Random, the mean of as many fragments drawn at random, is what choosing them has to beat.
	Plain   float64 `json:"rms_plain"`
	Adapted float64 `json:"rms_adapted"`
	Random  float64 `json:"rms_random"`
	// Skipped lists the training clips that could not be used.
	Skipped []Skipped `json:"skipped,omitempty"`
}

// Reconstruct rebuilds each fragment of a clip as the weighted mean of the most similar fragments of the training clips
// (Antic and Ommer, Sec. 3), by the plain and by the adapted kernel. A training clip that shares a frame with it is left out.
func Reconstruct(ctx context.Context, r ReconstructRequest, e Execution) (result *Reconstruction, err error) {
	if err := r.Check(); err != nil {
		return nil, err
	}
	if err := model.Clips.Accepts(r.Clip); err != nil {
		return nil, fmt.Errorf("%s: %w", r.Clip, err)
	}
	path, err := files.Abs(r.Clip)
	if err != nil {
		return nil, err
	}
	err = e.drive(ctx, func(d *driver) error {
		b := rebuilder{driver: d, request: r, query: clip{Row: dataset.Row{Path: path, Name: r.Clip, Range: r.Range}}}
		result, err = b.run(ctx)
		return err
	})
	return result, err
}

// A rebuilder is one call of [Reconstruct].
type rebuilder struct {
	*driver
	request ReconstructRequest
	footage *footage
	query   clip
	frames  []fragment.Frame
	// clips are those that the query may be rebuilt from.
	clips []clip
}

func (b *rebuilder) run(ctx context.Context) (*Reconstruction, error) {
	if err := b.load(ctx); err != nil {
		return nil, err
	}
	library := fragment.Library{Likeness: fragment.Looks}
	if err := b.gather(ctx, &library, b.clips, 0); err != nil {
		return nil, err
	}
	sections, err := b.plan(ctx, library.Fragments)
	if err != nil {
		return nil, err
	}
	keys := make([]string, len(b.clips))
	for i, c := range b.clips {
		keys[i] = c.Key
	}
	b.Monitor.Begin("blend", "sections", len(sections))
	blended, err := runInOrder(ctx, b.driver, sections, func(s beam.Scope, o stage.Options, in beam.PCollection) beam.PCollection {
		return fragments.Blend(s, o, b.query.Key, keys, in)
	})
	if err != nil {
		return nil, err
	}
	b.Monitor.End(fmt.Sprint(len(b.frames), " frames"))

	var rms [ways]float64
	for versions, err := range b.rebuilt(ctx, blended) {
		if err != nil {
			return nil, err
		}
		for way, v := range versions {
			rms[way] += v.SquaredError / float64(len(b.frames))
		}
	}
	result := &Reconstruction{
		Frames: len(b.frames), Fragments: len(library.Fragments), Clips: len(b.clips), Skipped: b.footage.skipped,
		Plain: math.Sqrt(rms[byPlainKernel]), Adapted: math.Sqrt(rms[byAdaptedKernel]), Random: math.Sqrt(rms[atRandom]),
	}
	if b.request.Out == "" {
		return result, nil
	}
	return result, b.writeVideo(ctx, blended, result)
}

// load extracts the query and then the clips, having first checked all that is quick to check.
func (b *rebuilder) load(ctx context.Context) (err error) {
	r := b.request
	if b.footage, err = b.loadFootage(ctx, r.Footage); err != nil {
		return err
	}
	inputs := append([]dataset.Row{b.query.Row}, b.footage.rows...)
	if r.Out != "" {
		if err := checkReplaceable(ctx, r.Out, r.Force, inputs); err != nil {
			return err
		}
		if err := checkVideo(ctx, r.Out); err != nil {
			return err
		}
	}
	rows, err := b.present(ctx, b.footage, r.Seed)
	if err != nil {
		return err
	}
	boxes, err := b.loadBoxes(b.footage.boxes, inputs)
	if err != nil {
		return err
	}
	queries, err := b.extract(ctx, "query", inputs[:1], boxes, extract.Fragments)
	if err != nil {
		return err
	}
	if b.query = queries[0]; b.query.Fault != "" {
		return errors.New(skipped(b.query.Row, b.query.Fault).String())
	}
	if b.frames, err = extract.LoadFragments(ctx, b.stage.Cache, b.query.Key); err != nil {
		return err
	}
	if rows, err = b.withoutQuery(ctx, rows); err != nil {
		return err
	}
	if b.clips, err = b.fragmentsOf(ctx, b.footage, rows, boxes); err == nil && len(b.clips) == 0 {
		return fmt.Errorf("no training clip is left to rebuild %s from", r.Clip)
	}
	return err
}

// withoutQuery drops the rows that share a frame with the query, whatever their files are called.
func (b *rebuilder) withoutQuery(ctx context.Context, rows []dataset.Row) ([]dataset.Row, error) {
	whole := []dataset.Row{{Path: b.query.Path}}
	for _, row := range rows {
		whole = append(whole, dataset.Row{Path: row.Path})
	}
	contents, err := b.extract(ctx, "", whole, nil, extract.Identify)
	if err != nil {
		return nil, err
	}
	var others []dataset.Row
	for i, row := range rows {
		shared := func(f fragment.Frame) bool { return row.Range.Contains(f.Index, f.Time) }
		if contents[i+1].Key != contents[0].Key || !slices.ContainsFunc(b.frames, shared) {
			others = append(others, row)
		}
	}
	if own := len(rows) - len(others); own > 0 {
		b.Monitor.Note(fmt.Sprintf("leaving out %d of the training clips for showing the same frames as %s", own, b.request.Clip))
	}
	return others, nil
}

// plan chooses, in each of the ways, the library's fragments that rebuild each section of the query.
func (b *rebuilder) plan(ctx context.Context, library []fragment.Fragment) ([]fragments.Section, error) {
	queries, plain := fragment.Cover(b.frames), fragment.Search{X: fragment.Vectors(library), Mirror: b.footage.mirror}
	adapted := plain
	var err error
	if adapted.Z, err = b.adapt(ctx, library, b.clips); err != nil {
		return nil, err
	}
	var matches [ways][][]fragment.Match
	for way, search := range []fragment.Search{byPlainKernel: plain, byAdaptedKernel: adapted} {
		if matches[way], err = b.match(ctx, search, fragment.Vectors(queries), nil, nil); err != nil {
			return nil, err
		}
	}
	random := rand.New(rand.NewPCG(b.request.Seed, 0))
	for _, chosen := range matches[byPlainKernel] {
		drawn := make([]fragment.Match, len(chosen))
		for i := range drawn {
			drawn[i].Row = random.IntN(len(library))
		}
		matches[atRandom] = append(matches[atRandom], drawn)
	}

	var sections []fragments.Section
	for first := 0; first < len(b.frames); first += sectionFrames {
		sections = append(sections, fragments.Section{
			ID: len(sections), Frames: fragment.Span{First: first, End: min(first+sectionFrames, len(b.frames))},
			Recipes: make([][]fragment.Ingredient, ways),
		})
	}
	gamma := 1 / kernel.Typical(kernel.OnDemand(fragment.Distance, plain.X, nil))
	for way := range ways {
		for i, q := range queries {
			recipe := fragment.Recipe(q, matches[way][i], library, gamma)
			for _, s := range sections[q.Start/sectionFrames : (q.Start+fragment.Length-1)/sectionFrames+1] {
				s.Recipes[way] = append(s.Recipes[way], recipe...)
			}
		}
	}
	return sections, nil
}
