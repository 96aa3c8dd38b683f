package report

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/encode"
	"example.com/kinema/features/plane"
	"example.com/kinema/features/sift"
	"example.com/kinema/features/table"
	"example.com/kinema/features/video"
	"example.com/kinema/internal/draw"
	"example.com/kinema/learn/kernel"
	"example.com/kinema/learn/matrix"
	"example.com/kinema/learn/metrics"
	"example.com/kinema/learn/pska"
	"example.com/kinema/model"
)

// awkward are labels and names that would break a page, a format or a shell that took them for more than text.
var awkward = []string{`<script>document.title="ran"</script>`, `"><img src=x onerror=alert(1)>`, `it's 100% %s %d {{.}} &amp;`, `$(date) \ é 走`}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// madeUp returns a run on images, a third of whose answers are guesses. Every row shows one small picture.
func madeUp(t testing.TB, labels []string, rows int) *Run {
	picture, path := image.NewRGBA(image.Rect(0, 0, 400, 300)), filepath.Join(t.TempDir(), "picture.png")
	draw.Fill(picture, picture.Rect, color.White)
	draw.Box(picture, image.Rect(100, 50, 300, 250), 20, draw.Colour(2))
	file := must(os.Create(path))
	if err := errors.Join(png.Encode(file, picture), file.Close()); err != nil {
		t.Fatal(err)
	}
	m := &model.Model{Classes: labels, Vectors: &model.Vectors{Encoding: &model.Encoding{Descriptors: model.DescriptorsOf(sift.Options{})}}}
	m.Settings.Method, m.Settings.Adaptation = model.SVM, model.None
	r := &Run{Model: m, Data: labels[0], Grouping: labels[1], Command: labels[:2], Choices: labels[:2], Warnings: labels[:1], Cache: t.TempDir()}
	r.Scored = &Scored{Labels: labels, Groups: rows, Figures: []Figure{{"accuracy", 0.7, metrics.Interval{Low: 0.6, High: 0.8}}}}
	r.Stages = []Stage{{Name: "svm", Rounds: 3, Gaps: []Point{{1, 1}, {2, 0.1}, {3, 0}}, Objectives: []Point{{1, 7}, {2, 7}, {3, 7}}}}
	random := rand.New(rand.NewPCG(1, 1))
	truth, predicted, scores := make([]int, rows), make([]int, rows), matrix.New(rows, len(labels))
	for i, row := range scores.RowViews() {
		for y := range row {
			row[y] = random.Float32() / float32(len(row))
		}
		if truth[i], predicted[i] = i%len(labels), i%len(labels); random.IntN(3) == 0 {
			predicted[i] = random.IntN(len(labels))
		}
		row[predicted[i]] += 0.5
		item := Item{Row: dataset.Row{Path: path, Name: fmt.Sprintf("%s/%d.png", labels[truth[i]], i), Label: labels[truth[i]]}, Key: fmt.Sprint(i)}
		r.Scored.Answers = append(r.Scored.Answers, Answer{Item: item, Truth: truth[i], Prediction: model.Prediction{Class: predicted[i], Scores: row}})
		r.Training, r.Doubts = append(r.Training, item), append(r.Doubts, metrics.DoubtOf(row, truth[i]))
		r.Skipped = append(r.Skipped, Skipped{item.Name, "", item.Label, "it is broken"})
	}
	r.Scored.Summary = metrics.Summarise(len(labels), truth, predicted, scores.RowViews())
	return r
}

// elements returns those of a page that have a tag or, after "#", an id.
func elements(page *html.Node, name string) (found []*html.Node) {
	for n := range page.Descendants() {
		if n.Type == html.ElementNode && (n.Data == name || slices.Contains(n.Attr, html.Attribute{Key: "id", Val: name[1:]})) {
			found = append(found, n)
		}
	}
	return found
}

func textOf(node *html.Node) string {
	var text strings.Builder
	for n := range node.Descendants() {
		if n.Type == html.TextNode {
			text.WriteString(n.Data)
		}
	}
	return text.String()
}

func rendered(r *Run) *html.Node {
	return must(html.Parse(bytes.NewReader(must(Render(context.Background(), r)))))
}

func TestTheFiguresAreThoseOfTheAnswers(t *testing.T) {
	r := madeUp(t, []string{"a", "b"}, 0)
	truth, predicted := []int{0, 0, 0, 1, 1}, []int{0, 1, 1, 1, metrics.Unscored}
	scores := [][]float32{{0.9, 0.1}, {0.4, 0.6}, {0.1, 0.9}, {0.3, 0.7}, nil}
	votes := [][]int{{9, 1}, {4, 6}, {1, 9}, {3, 7}, nil}
	for i, y := range truth {
		a := Answer{Item: Item{Row: dataset.Row{Name: fmt.Sprint("row", i), Label: r.Model.Classes[y]}}, Truth: y}
		if a.Class, a.Scores, a.Votes, a.Unseen = predicted[i], scores[i], votes[i], i%2; a.Scores == nil {
			a.Fault = "it is empty"
		}
		r.Scored.Answers = append(r.Scored.Answers, a)
	}
	r.Scored.Summary = metrics.Summarise(2, truth, predicted, scores)
	page := rendered(r)
	var lines []string
	for _, tr := range elements(page, "tr") {
		var cells []string
		for cell := range tr.ChildNodes() {
			cells = append(cells, strings.TrimSpace(textOf(cell)))
		}
		lines = append(lines, strings.Join(cells, "|"))
	}
	for _, want := range []string{
		"|a|b|(not scored)", "a|1|2|", "b||1|1", "|a|b|(no figure)", "a|14|16|1", "b|3|7|1",
		"a|1 of 3|33.3%|100%|91.7%|", "b|1 of 2|50.0%|33.3%|25.0%|", "row4|b|it is empty; counted as wrong",
	} {
		if !slices.Contains(lines, want) {
			t.Errorf("no table has the line %q among %q", want, lines)
		}
	}
	cards := elements(elements(page, "#mistakes")[0], "figcaption")
	if len(cards) != 2 || textOf(cards[0]) != "Labelled a, looks like b. Strength 80.0%.\nrow2" || !strings.Contains(textOf(page), "right on 2 of 5 test images") {
		t.Errorf("the page says %s", textOf(elements(page, "main")[0]))
	}
}

func TestPicturesAreCachedAndMayFail(t *testing.T) {
	r := madeUp(t, []string{"a", "b", "c"}, 90)
	before := must(Render(context.Background(), r))
	if n := bytes.Count(before, []byte("<img ")); n != 2*pictured {
		t.Errorf("there are %d pictures", n)
	}
	if err := os.WriteFile(r.Training[0].Path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(before, must(Render(context.Background(), r))) {
		t.Error("the pictures did not come from the cache")
	}
	r.Cache = t.TempDir()
	if n := strings.Count(textOf(rendered(r)), "No picture: the file is empty"); n != 2*pictured {
		t.Errorf("%d pictures say why they are missing", n)
	}
	cancelled, cancel := context.WithCancel(context.Background())
	cancel()
	if _, err := Render(cancelled, r); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled report gave %v", err)
	}
}

func numbered(classes int) (labels []string) {
	for y := range classes {
		labels = append(labels, fmt.Sprint("class ", y))
	}
	return labels
}

func TestThePageStaysSmall(t *testing.T) {
	for _, classes := range []int{tableClasses, 100, 1000} {
		text := must(Render(context.Background(), madeUp(t, numbered(classes), 10000)))
		nodes := len(slices.Collect(must(html.Parse(bytes.NewReader(text))).Descendants()))
		if t.Log(classes, "classes:", len(text), "bytes,", nodes, "nodes"); len(text) > 300_000 || nodes > 10000 {
			t.Error("that is too large")
		}
	}
}

// BenchmarkReport times all that a report adds to a run of 10,000 scored images, with its pictures in the cache.
func BenchmarkReport(b *testing.B) {
	for _, classes := range []int{100, 1000} {
		b.Run(fmt.Sprint(classes, " classes"), func(b *testing.B) {
			r := madeUp(b, numbered(classes), 10000)
			var groups []string
			var truth, predicted []int
			var scores [][]float32
			for _, a := range r.Scored.Answers {
				groups, truth, predicted, scores = append(groups, a.Name), append(truth, a.Truth), append(predicted, a.Class), append(scores, a.Scores)
			}
			for b.Loop() {
				metrics.NewBootstrap(groups, 0).Summary(r.Scored.Summary, truth, predicted, scores)
				b.ReportMetric(float64(len(must(Render(b.Context(), r))))/1000, "kB")
			}
		})
	}
}

func TestAMapShowsWhereTheMistakesAre(t *testing.T) {
	counts := make([][]int, 250)
	for y := range counts {
		counts[y] = make([]int, len(counts)+1)
		counts[y][y] = 4
	}
	counts[249][249], counts[249][30] = 0, 4
	c := confusionOf("clips", numbered(250), counts, "not scored")
	if c.Side != 84 || len(c.Map) != 2 || strings.Count(c.Map[0].Path, "M") != 83 || c.Map[1].Class != "wrong s5" || c.Map[1].Path != "M10 83h1v1h-1z" {
		t.Errorf("the map has %d cells a side: %v", c.Side, c.Map)
	}
	if !slices.Equal(c.Pairs, []pair{{"class 249", "class 30", 4, 4}}) {
		t.Errorf("the pairs are %v", c.Pairs)
	}
}

func TestLossesFallOnTheirChannelAndRegion(t *testing.T) {
	whole, corner := plane.Rect{W: 1, H: 1}, plane.Rect{X: 0.75, W: 0.25, H: 0.125}
	spans := []encode.Span{{End: 2, Channel: "hog", Region: whole}, {First: 2, End: 4, Channel: "other", Region: whole}, {First: 4, End: 6, Channel: "other", Region: corner}}
	z := []float32{1, 1, 1, 1, 0, 0.5}
	if got := channelLosses(spans, z); !slices.Equal(got, []loss{{"other", 0.375, 1}}) {
		t.Errorf("the channels lost %v", got)
	}
	if got := regions(spans, z); len(got) != 1 || got[0].Path != "M6 0h1v1h-1zM7 0h1v1h-1z" {
		t.Errorf("the regions are %v", got)
	}
	if got := regions(spans[:2], []float32{0, 1, 1, 1}); got != nil {
		t.Errorf("values with no position gave %v", got)
	}
}

func TestAnAdaptationThatDistrustsNothingSaysSo(t *testing.T) {
	r, rows := madeUp(t, []string{"a", "b"}, 2), matrix.New(2, 3)
	r.Model.Settings.Adaptation = model.Margin
	r.Model.Vectors = &model.Vectors{Columns: &table.Columns{Count: 3}, Classifier: &pska.Classifier{Distance: kernel.L1, Rows: rows}}
	r.Vectors = func(context.Context, int) (training, scored [][]float32, err error) { return rows.RowViews(), nil, nil }
	if text := textOf(elements(rendered(r), "#reliability")[0]); !strings.HasSuffix(strings.TrimSpace(text), "In 2 training rows, no value lost any weight.") {
		t.Errorf("the section says %s", text)
	}
}

func TestThumbnailsComeFromTheRowsRange(t *testing.T) {
	r, path := madeUp(t, []string{"a", "b"}, 0), filepath.Join(t.TempDir(), "long.mp4")
	err := video.Write(t.Context(), path, 25, func(yield func(plane.Bytes) bool) {
		for i := range 1200 { // a second that is bright among dark ones
			level := map[bool]uint8{true: 200, false: 30}[i/25 == 44]
			if !yield(plane.Bytes{W: 32, H: 32, Pix: bytes.Repeat([]byte{level}, 32*32)}) {
				return
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, second := range []dataset.Range{{Start: 44, End: 45}, {StartFrame: 1100, EndFrame: 1125}} {
		f := r.thumbnails(t.Context(), Item{Row: dataset.Row{Path: path, Range: second}, Key: second.String()})
		if len(f.Stills) != filmFrames {
			t.Errorf("%v gave %d pictures: %s", second, len(f.Stills), f.Fault)
		}
		for _, s := range f.Stills {
			if red, _, _, _ := must(jpeg.Decode(bytes.NewReader(s.JPEG))).At(9, 9).RGBA(); red>>8 < 190 {
				t.Errorf("%v gave a picture of level %d", second, red>>8)
			}
		}
	}
}

func TestPercentNeverRoundsToAllOrNothing(t *testing.T) {
	for share, want := range map[float64]string{0: "0%", 1e-5: "<0.1%", 0.125: "12.5%", 0.99996: ">99.9%", 1: "100%"} {
		if got := percent(share); got != want {
			t.Errorf("%g is written %s", share, got)
		}
	}
}

func FuzzAShellReadsTheWordsBack(f *testing.F) {
	sh, err := exec.LookPath("sh")
	if err != nil {
		f.Skip("there is no POSIX shell")
	}
	for _, word := range slices.Concat(awkward, []string{"", "a b", "*", "~", "#", "'", "a\n", `(\w+)_`, "`x`", "=a", "{a,b}", "--mirror=false"}) {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		if strings.ContainsRune(word, 0) {
			t.Skip("no argument can hold NUL")
		}
		if got, err := exec.Command(sh, "-c", shell([]string{"printf", "[%s]", word, "end"})).Output(); err != nil || string(got) != "["+word+"][end]" {
			t.Errorf("%q came back as %q, %v", word, got, err)
		}
	})
}
