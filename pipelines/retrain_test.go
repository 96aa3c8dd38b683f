package pipelines_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/kinema/features/synth"
	"example.com/kinema/model"
	"example.com/kinema/model/registry"
	"example.com/kinema/pipelines"
	"example.com/kinema/pipelines/runner"
)

// A schedule calls Retrain again and again, as cron would.
type schedule struct {
	*testing.T
	pipelines.Retraining
	cache string
	// said is the last run's log.
	said string
}

func newSchedule(t *testing.T, data string, s model.Settings) *schedule {
	policy := pipelines.DefaultPolicy()
	policy.Settle = 0
	return &schedule{T: t, cache: t.TempDir(), Retraining: pipelines.Retraining{
		Data: pipelines.Data{Location: data}, Settings: s, Registry: filepath.Join(t.TempDir(), "registry"), Policy: &policy,
	}}
}

func (s *schedule) try() (*pipelines.Retrained, error) {
	log := new(recorder)
	result, err := pipelines.Retrain(s.Context(), s.Retraining, pipelines.Execution{Cache: s.cache, Runner: runner.Direct, Monitor: log})
	s.said = strings.Join(log.said, "\n")
	return result, err
}

// expect runs once, and checks the status and that the log and reason have these words.
func (s *schedule) expect(status registry.Event, words ...string) *pipelines.Retrained {
	s.Helper()
	result, err := s.try()
	if err != nil || result.Status != status {
		s.Fatalf("got %+v, %v, not %s\n%s", result, err, status, s.said)
	}
	for _, word := range words {
		if !strings.Contains(s.said+result.Reason, word) {
			s.Fatalf("%q is not in:\n%s\n%s", word, s.said, result.Reason)
		}
	}
	return result
}

func (s *schedule) current() *model.Model {
	r := must(registry.Open(s.Context(), s.Registry))
	return must(model.Load(r.Folder(r.Current)))
}

// A ledger is a table that grows and is corrected. Each row has a class, which its values show, and a label.
type ledger struct {
	path   string
	random *rand.Rand
	labels []string
	values []string
}

func newLedger(t *testing.T, rows int) *ledger {
	l := &ledger{path: filepath.Join(t.TempDir(), "rows.csv"), random: rand.New(rand.NewPCG(3, 3))}
	l.add(rows, 0, 3, 0)
	return l
}

// add appends rows of the classes from first to end. Their peak is turn columns from its usual place.
func (l *ledger) add(rows, first, end, turn int) {
	for i := range rows {
		class, values := first+i%(end-first), ""
		for j := range 8 {
			value := l.random.NormFloat64()
			if j == class+turn {
				value += 5
			}
			values += fmt.Sprintf(",%.4f", value)
		}
		l.labels, l.values = append(l.labels, fmt.Sprint("c", class)), append(l.values, values)
	}
	l.save()
}

func (l *ledger) save() {
	text := "label,a,b,c,d,e,f,g,h\n"
	for i, label := range l.labels {
		text += label + l.values[i] + "\n"
	}
	check(os.WriteFile(l.path, []byte(text), 0o600))
}

func TestRetrainingATable(t *testing.T) {
	l := newLedger(t, 400)
	s := newSchedule(t, l.path, model.Settings{Method: model.SVM})
	first := s.expect(registry.Promoted, "first version")
	if held := 400 - first.Changes.Added; held < 60 || held > 100 {
		t.Errorf("%d of 400 rows are held", held)
	}
	s.expect(registry.Unchanged, "no file")

	slices.Reverse(l.labels)
	slices.Reverse(l.values)
	l.save()
	s.expect(registry.Unchanged, "as they were")
	s.expect(registry.Unchanged, "no file")

	l.add(20, 0, 3, 0)
	grown := s.expect(registry.Promoted, "building on version 1")
	if c := grown.Changes; c.Removed+c.Relabelled != 0 || c.Added+grown.Comparison.Rows != 420-first.Changes.Added || strings.Contains(s.said, "cross-validation") {
		t.Errorf("%+v, %+v\n%s", c, grown.Comparison, s.said)
	}

	l.add(40, 3, 4, 0)
	if c := s.expect(registry.Promoted, "building on version 2").Comparison; c.Classes != 3 || c.Rows != grown.Comparison.Rows || len(s.current().Classes) != 4 {
		t.Errorf("with a new class: %+v", c)
	}

	l.add(60, 0, 3, 4)
	s.expect(registry.Promoted, "has drifted")
	l.add(400, 0, 3, 0)
	s.expect(registry.Promoted, "rows have changed since")
	s.Settings.Balance = true
	s.expect(registry.Promoted, "settings have changed")

	l.labels, l.values = l.labels[:500], l.values[:500]
	l.save()
	if _, err := s.try(); err == nil || !strings.Contains(err.Error(), "only 500 rows are usable, and version 6 had 920") {
		t.Errorf("after a sharp fall: %v", err)
	}
	s.Policy.MaxFall = 1
	if c := s.expect(registry.Promoted).Changes; c.Added != 0 || c.Removed < 300 {
		t.Errorf("%+v", c)
	}
}

// mislabel makes a ledger mark its own test rows, and gives the first training rows wrong labels.
func (l *ledger) mislabel(rows int) {
	text := "label,split,a,b,c,d,e,f,g,h\n"
	for i, label := range l.labels {
		split := []string{"train", "train", "train", "test"}[i%4]
		if split == "train" && i < rows && label == "c0" {
			label = "c1"
		}
		text += label + "," + split + l.values[i] + "\n"
	}
	check(os.WriteFile(l.path, []byte(text), 0o600))
}

func TestAWorseVersionIsRejected(t *testing.T) {
	l := newLedger(t, 240)
	s := newSchedule(t, l.path, model.Settings{Method: model.SVM})
	l.mislabel(0)
	s.expect(registry.Promoted)
	good := s.current().Digest()

	l.mislabel(220)
	bad := s.expect(registry.Rejected, "the tolerance allows 2 fewer")
	if bad.Current != 1 || bad.Version != 2 || bad.Changes.Relabelled != 55 || bad.Comparison.Rows != 60 || s.current().Digest() != good {
		t.Errorf("%+v, %+v, %+v", bad, bad.Changes, bad.Comparison)
	}
	s.expect(registry.Unchanged)

	l.mislabel(4)
	s.expect(registry.Promoted, "building on version 1", "1 relabelled")

	_, release, err := registry.Lease(t.Context(), s.Registry)
	check(err)
	s.expect(registry.Unchanged)
	l.mislabel(0)
	s.expect(pipelines.Busy)
	release()
	s.expect(registry.Promoted)
}

func TestRetrainingOnClips(t *testing.T) {
	for method, stage := range map[model.Method]string{model.MMHCRF: "warm start: converged", model.HCRF: "warm start: converged", model.SVM: "svm: converged"} {
		t.Run(string(method), func(t *testing.T) {
			dir := t.TempDir()
			check(os.CopyFS(dir, os.DirFS(clips)))
			s := newSchedule(t, dir, model.Settings{Method: method})
			s.Data.GroupPattern = `p\d`
			if first := s.expect(registry.Promoted); first.Changes.Added != 6 {
				t.Fatalf("of three people one should be held: %+v", first.Changes)
			}
			save := func(name string, person int) string {
				path := filepath.Join(dir, name)
				check(synth.Clip{Action: filepath.Dir(name), Person: person, Seconds: 1.2}.Save(t.Context(), path))
				return path
			}
			save("walk/p4.avi", 4)
			grown := s.expect(registry.Promoted, "1 rows added, 0 removed", stage)
			if c := grown.Comparison; c.Rows != 3 || c.New != 3 || strings.Contains(s.said, "vocabulary") || strings.Contains(s.said, "root filter") {
				t.Errorf("%+v\n%s", c, s.said)
			}

			// A file that is still growing waits.
			late := save("wave/p4.avi", 4)
			whole, stop, stopped := must(os.ReadFile(late)), make(chan bool), make(chan bool)
			go func() {
				defer close(stopped)
				for size := 1; ; size++ {
					check(os.WriteFile(late, whole[:size], 0o600))
					select {
					case <-stop:
						return
					case <-time.After(time.Millisecond):
					}
				}
			}()
			s.Policy.Settle = time.Second
			waiting := s.expect(registry.Unchanged).Waiting
			close(stop)
			<-stopped
			if s.Policy.Settle = 0; !slices.Equal(waiting, []string{late}) {
				t.Errorf("waiting: %v", waiting)
			}
			check(os.WriteFile(late, whole, 0o600))

			// Nothing that a version needs is only in the cache.
			twin := *s
			twin.cache, twin.Registry = t.TempDir(), t.TempDir()
			check(os.CopyFS(twin.Registry, os.DirFS(s.Registry)))
			s.expect(registry.Promoted, "building on version 2")
			if twin.expect(registry.Promoted); twin.current().Digest() != s.current().Digest() {
				t.Error("the model depends on what the cache holds")
			}

			for _, path := range must(filepath.Glob(dir + "/*/p[01].avi")) {
				check(os.WriteFile(path, []byte(path), 0o600))
			}
			if _, err := s.try(); err == nil || must(registry.Open(t.Context(), s.Registry)).Latest.Number != 3 {
				t.Errorf("with most clips unreadable: %v", err)
			}
		})
	}
}

func TestTheHoldOutSurvivesRenaming(t *testing.T) {
	dir := filepath.Join(stripes(t), "train")
	s := newSchedule(t, dir, model.Settings{})
	first := s.expect(registry.Promoted)
	for _, path := range must(filepath.Glob(dir + "/*/*.png")) {
		check(os.Rename(path, filepath.Join(filepath.Dir(path), "new-"+filepath.Base(path))))
	}
	second := s.expect(registry.Promoted, "0 rows added, 0 removed", "0 blocks computed")
	if second.Comparison.Rows != 16-first.Changes.Added || second.Comparison.Rows == 0 {
		t.Errorf("%+v after %+v", second.Comparison, first.Changes)
	}
}

// rewrite changes the ledger's file, but not the ledger.
func (l *ledger) rewrite(change func(line int, cells []string) []string) {
	l.save()
	lines := strings.Fields(string(must(os.ReadFile(l.path))))
	for i, line := range lines {
		lines[i] = strings.Join(change(i, strings.Split(line, ",")), ",")
	}
	check(os.WriteFile(l.path, []byte(strings.Join(lines, "\n")), 0o600))
}

func TestTheCheckOutlastsChangesOfForm(t *testing.T) {
	for name, c := range map[string]struct {
		change func(line int, cells []string) []string
		status registry.Event
		words  string
	}{
		"columns moved": {func(_ int, c []string) []string { return append(c[3:], c[:3]...) }, registry.Promoted, "columns have changed"},
		"headings corrected": {func(line int, c []string) []string {
			if line == 0 {
				c[1], c[2] = c[2], c[1]
			}
			return c
		}, registry.Promoted, "columns have changed"},
		"values rounded": {func(line int, c []string) []string {
			for j := 1; j < len(c) && line > 0; j++ {
				c[j] = c[j][:len(c[j])-1]
			}
			return c
		}, registry.Promoted, "on their own hold-outs"},
		"groups added": {func(line int, c []string) []string {
			return append(c, map[bool]string{true: "group", false: fmt.Sprint("g", line%7)}[line == 0])
		}, registry.Promoted, "held-out row"},
		"classes renamed at random": {func(line int, c []string) []string {
			if line > 0 {
				c[0] = fmt.Sprint("x", line%5)
			}
			return c
		}, registry.Rejected, "on their own hold-outs"},
		"a class gone": {func(_ int, c []string) []string {
			return map[bool][]string{true: nil, false: c}[c[0] == "c5"]
		}, registry.Promoted, `lacks the classes ["c5"]`},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLedger(t, 0)
			l.add(240, 0, 6, 0)
			s := newSchedule(t, l.path, model.Settings{Method: model.SVM})
			s.Policy.Tolerance = 0.05
			s.expect(registry.Promoted)
			l.rewrite(c.change)
			s.expect(c.status, c.words)
			if latest := must(registry.Open(t.Context(), s.Registry)).Latest; latest.Accuracy == nil {
				t.Error("nothing was held out")
			}
		})
	}
}

func TestARowThatAllGroupsShareMovesNone(t *testing.T) {
	l := newLedger(t, 200)
	for i := range 10 {
		l.labels[i], l.values[i] = "c0", strings.Repeat(",0", 8)
	}
	group := func(line int, c []string) []string {
		return append(c, map[bool]string{true: "group", false: fmt.Sprint("g", line%10)}[line == 0])
	}
	s := newSchedule(t, l.path, model.Settings{Method: model.SVM})
	l.rewrite(group)
	held := 200 - s.expect(registry.Promoted).Changes.Added
	l.add(1, 0, 1, 0)
	l.rewrite(group)
	if c := s.expect(registry.Promoted).Comparison; c.Rows < held || held == 0 {
		t.Errorf("%d rows were held, and then %+v", held, c)
	}
}

func TestBadFilesAndADamagedVersion(t *testing.T) {
	dir := filepath.Join(stripes(t), "train")
	for i := range 4 {
		check(os.WriteFile(fmt.Sprintf("%s/down/junk%d.png", dir, i), []byte{byte(i)}, 0o600))
	}
	s := newSchedule(t, dir, model.Settings{})
	s.expect(registry.Promoted)
	check(os.Remove(dir + "/down/junk0.png"))
	second := s.expect(registry.Promoted, "0 rows added, 0 removed")
	if _, err := pipelines.Train(t.Context(), pipelines.Training{Data: s.Data, Out: s.Registry, Force: true}, pipelines.Execution{Cache: s.cache}); err == nil {
		t.Error("train wrote into a registry")
	}
	check(os.Truncate(filepath.Join(second.Run, model.FileName), 100))
	s.Refit = true
	s.expect(registry.Promoted, "cannot be read")
	s.current()
}

func TestAStoredRegistryGoesOn(t *testing.T) {
	dir := t.TempDir()
	check(os.CopyFS(dir, os.DirFS("../testdata/registry1")))
	s := newSchedule(t, filepath.Join(dir, "rows.csv"), model.Settings{Method: model.Auto})
	s.Registry = filepath.Join(dir, "registry")
	s.expect(registry.Unchanged)
	check(os.WriteFile(s.Data.Location, append(must(os.ReadFile(s.Data.Location)), "4.1,4.2,510,up\n"...), 0o600))
	if third := s.expect(registry.Promoted, "building on version 2", "0 removed"); third.Comparison.Rows < 4 {
		t.Errorf("%+v", third.Comparison)
	}
	if versions := must(must(registry.Open(t.Context(), s.Registry)).Versions(t.Context())); len(versions) != 3 {
		t.Errorf("%+v", versions)
	}
}
