//go:build unix

package main

import (
	"fmt"
	"image"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"example.com/kinema/features/encode"
	"example.com/kinema/features/fragment"
	"example.com/kinema/features/sift"
	"example.com/kinema/features/trajectory"
	"example.com/kinema/features/video"
	"example.com/kinema/learn/matrix"
)

func init() {
	enter("trajectories", trajectoryRaces)
	enter("sift", siftRaces)
	enter("encode", encodeRaces)
	enter("fragments", fragmentRaces)
}

func discard(matrix.Dense) {}

// someRows describes frames, and panics unless that gives at least a row a frame.
func someRows(o trajectory.Options, frames []video.Frame) {
	count := 0
	if describe(o, frames, func(rows matrix.Dense) { count += rows.Rows }); count < len(frames) {
		panic(fmt.Sprint("only ", count, " trajectories"))
	}
}

// trajectoryRaces has no peer to run. The original program was measured to take, without
// camera compensation, 2.5 times as long as OpenCV's Farnebäck flow on the same frames.
func trajectoryRaces(b *bench) {
	const farnebacks, gaussians = 2.5, 128
	var usual trajectory.Options
	vocabulary := b.quickVocabulary("trajectories", usual, b.film(image.Pt(320, 240), 40), gaussians)
	for _, film := range []footage{b.film(image.Pt(250, 186), 40), b.film(image.Pt(1280, 720), 20)} {
		versus := func(work string, o trajectory.Options, run func([]video.Frame)) {
			frames := b.frames(film.path, o.Reading())
			first := frames[0].Image
			b.race(race{
				work: work, input: fmt.Sprintf("%d frames of %d×%d", len(frames), first.W, first.H),
				ours: func() cost { return timed(func() { run(frames) }) },
				peer: "2.5 × OpenCV Farnebäck", theirs: func() float64 {
					// Its time does not depend on what the frames show.
					return farnebacks * float64(len(frames)-1) * b.peer("dense_flow.py", "farneback", b.pictures(first, frames[1].Image)).Seconds
				},
			})
		}
		published := trajectory.Published(true, 0)
		versus("`trajectory`, the papers'", published, func(frames []video.Frame) { someRows(published, frames) })
		versus("`trajectory`, default", usual, func(frames []video.Frame) { someRows(usual, frames) })
		versus("the same, to a Fisher vector", usual, func(frames []video.Frame) {
			encoder := vocabulary.NewEncoder()
			describe(usual, frames, encoder.Add)
			encoder.Vector()
		})
	}
}

// siftRaces gives the peer our patches. The two bin and smooth differently, so their descriptors are alike but not
// equal. Those of unrelated patches have a cosine of about 0.65.
func siftRaces(b *bench) {
	const leastCosine = 0.9
	for _, size := range []image.Point{{203, 151}, {1001, 751}} {
		photograph, features := b.photograph(size), sift.Options{Side: size.Y, KeepSides: true}
		frames := b.frames(photograph.path, features.Reading())
		b.race(race{
			work: "`sift`", input: photograph.name,
			ours: func() cost { return timed(func() { describe(features, frames, discard) }) },
			peer: "OpenCV SIFT", theirs: func() float64 {
				peer := b.peer("sift.py", b.pictures(frames[0].Image), b.dense(features.InPixels(frames[0])))
				if peer.Quality < leastCosine {
					panic(fmt.Errorf("our SIFT and OpenCV's have a mean cosine of %.3f", peer.Quality))
				}
				return peer.Seconds
			},
		})
	}
}

// plainSIFT has one region and no appended columns, as the peer does.
type plainSIFT struct{ sift.Options }

func (plainSIFT) Layout() encode.Layout {
	return encode.Layout{Width: sift.Width, Channels: []encode.Channel{{Offset: sift.Descriptor, Size: sift.Width - sift.Descriptor}}}
}

func encodeRaces(b *bench) {
	const words, gaussians, leastCosine = 500, 100, 0.9999
	features := plainSIFT{sift.Options{Side: 450}}
	photograph := b.photograph(image.Pt(600, 450))
	all := features.InPixels(b.frames(photograph.path, features.Reading())[0])
	descriptors, centres := matrix.Dense{}, matrix.Dense{}
	for i, row := range all.RowViews() {
		if descriptors.Append(row[sift.Descriptor:]); i%(all.Rows/words) == 0 && centres.Rows < words {
			centres.Append(row[sift.Descriptor:])
		}
	}
	for _, v := range []*encode.Vocabulary{
		{Layout: features.Layout(), Kind: encode.Words, Codebooks: []encode.Codebook{{Centres: centres}}},
		b.quickVocabulary("sift", features, photograph, gaussians),
	} {
		book := v.Codebooks[0]
		name, arrays, products := fmt.Sprint(words, " words"), []matrix.Dense{book.Centres}, len(book.Centres.Data)
		if v.Kind == encode.Fisher {
			name, arrays = fmt.Sprint(gaussians, " Gaussians"), append(arrays, book.Variances, book.Weights, book.Mean, book.Axes)
			products = 2*products + len(book.Axes.Data)
		}
		for _, n := range []int{1000, 50_000} {
			encoder := v.NewEncoder()
			b.race(race{
				work: "`encode.Encoder`, " + name, input: fmt.Sprint(n, " × ", descriptors.Cols), operations: float64(2 * n * products),
				ours: func() cost {
					return timed(func() {
						encoder = v.NewEncoder()
						encoder.Add(all.Slice(0, n))
						encoder.Vector()
					})
				},
				peer: "scikit-learn", theirs: func() float64 {
					sums := encoder.Sums()
					files := []string{b.dense(descriptors.Slice(0, n)), b.array(sums, len(sums))}
					for _, array := range arrays {
						files = append(files, b.dense(array))
					}
					peer := b.peer("encoding.py", files...)
					if peer.Quality < leastCosine {
						panic(fmt.Errorf("our sums for %s and scikit-learn's have a cosine of %.5f", name, peer.Quality))
					}
					return peer.Seconds
				},
			})
		}
	}
}

func fragmentRaces(b *bench) {
	const queryCount, rounding = 37, 1e-5
	random := rand.New(rand.NewPCG(1, 1))
	uniform := func(rows int) matrix.Dense {
		m := matrix.New(rows, fragment.Size)
		for i := range m.Data {
			m.Data[i] = random.Float32()
		}
		return m
	}
	for _, n := range []int{300, fragment.DefaultLimit} {
		queries, library := uniform(queryCount), uniform(n)
		search := fragment.Search{X: library.RowViews()}
		var matches [][]fragment.Match
		b.race(race{
			work: "`fragment.Search`", input: fmt.Sprint(queryCount, " among ", n), operations: float64(termOperations[fragment.Distance] * queryCount * len(library.Data)),
			ours: func() cost { return timed(func() { matches = search.Nearest(queries.RowViews(), nil, nil) }) },
			peer: "SciPy `cdist`", theirs: func() float64 {
				peer, total := b.peer("nearest.py", b.dense(queries), b.dense(library), strconv.Itoa(fragment.Matches)), 0.0
				for _, m := range slices.Concat(matches...) {
					total += float64(m.Distance)
				}
				if math.Abs(total/peer.Quality-1) > rounding {
					panic(fmt.Errorf("our matches' distances add up to %g, and SciPy's to %g", total, peer.Quality))
				}
				return peer.Seconds
			},
		})
	}
}
