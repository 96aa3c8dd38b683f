package pipelines

import (
	"errors"

	"example.com/kinema/internal/setting"
	"example.com/kinema/pipelines/runner"
)

// DefaultCacheLimit is the size, in bytes, to which a local cache is trimmed after a run.
const DefaultCacheLimit = 10e9

// Execution says where and how jobs run. No result depends on it, and the zero value works.
type Execution struct {
	Runner runner.Name `help:"Beam runner (see 'kinema help clusters')"`
	// Cluster has the settings of Flink and Dataflow. A program that uses either calls [runner.Serve] first.
	Cluster runner.Cluster `flag:"-"`
	Cache   string         `arg:"location" help:"location of the cache (default: kinema in your cache folder)"`
	// CacheLimit is in bytes. Zero means [DefaultCacheLimit], or no limit in a bucket.
	CacheLimit int64
	// Shards is up to 10,000, and RoundsPerJob up to 100. Zero means [runner.Options.Shards] and [runner.Options.Rounds].
	Shards       int `arg:"N" help:"pieces that each fan-out is cut into (default: 1, and more on a cluster)"`
	RoundsPerJob int `arg:"N" help:"solver rounds in one Beam job (default: 1, and more on a cluster)"`
	// Monitor hears of progress. Nil means silence.
	Monitor Monitor
}

func init() { setting.Defaults(Execution{Runner: runner.Prism}) }

// Check returns an error that names a field which is out of range.
func (e Execution) Check() error {
	switch {
	case e.Shards < 0 || e.Shards > 10000:
		return errors.New("shards must be from 1 to 10000")
	case e.RoundsPerJob < 0 || e.RoundsPerJob > 100:
		return errors.New("rounds per job must be from 1 to 100")
	case e.CacheLimit < 0:
		return errors.New("the cache limit cannot be negative")
	}
	return runner.Options{Runner: e.Runner, Cluster: e.Cluster}.Check()
}

// Monitor hears how a run is going. Stages follow one another, and Advance may come from any goroutine.
type Monitor interface {
	// Begin starts a stage of total units, or of an unknown number if total is 0.
	Begin(stage, unit string, total int)
	// Advance reports one more unit done.
	Advance()
	// Status describes where the stage stands.
	Status(text string)
	// End finishes the stage with a summary.
	End(summary string)
	// Note says what was found or chosen.
	Note(text string)
	// Warn says what went wrong without stopping the run.
	Warn(text string)
}

type silence struct{}

func (silence) Begin(string, string, int) {}
func (silence) Advance()                  {}
func (silence) Status(string)             {}
func (silence) End(string)                {}
func (silence) Note(string)               {}
func (silence) Warn(string)               {}
