package pipelines

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/kinema/features/dataset"
	"example.com/kinema/features/table"
	"example.com/kinema/internal/files"
	"example.com/kinema/internal/setting"
	"example.com/kinema/internal/store"
	"example.com/kinema/model"
	"example.com/kinema/model/registry"
)

// Retraining is a request to bring a registry's model up to date with its data.
type Retraining struct {
	Registry string `arg:"location" help:"location of the versions; the first run makes it"`
	Refit    bool   `help:"train from nothing, even if nothing has changed"`
	// Policy is nil for [DefaultPolicy].
	Policy   *Policy
	Data     Data
	Settings model.Settings
}

// Policy holds the limits by which unattended runs are judged. Each value is used as it is given.
type Policy struct {
	HoldOut   float64       `arg:"share" help:"share of new groups that are never trained on, unless the data marks test rows"`
	Tolerance float64       `arg:"accuracy" help:"accuracy, rounded to whole rows, that a new version may lose and still be promoted"`
	MaxFall   float64       `arg:"share" help:"share of the current version's usable rows that may go before the run fails"`
	Settle    time.Duration `arg:"time" help:"time for which a local file must stay as it is to count as fully copied"`
}

func init() { setting.Defaults(DefaultPolicy()) }

// DefaultPolicy returns the usual limits.
func DefaultPolicy() Policy {
	return Policy{HoldOut: 0.2, Tolerance: 0.02, MaxFall: 0.2, Settle: 2 * time.Second}
}

// Check returns an error if the request is wrong whatever the data holds.
func (r Retraining) Check() error {
	share := func(x float64) bool { return x >= 0 && x <= 1 }
	switch p := r.policy(); {
	case r.Registry == "":
		return errors.New("registry must name a location for the versions")
	case !(p.HoldOut > 0 && p.HoldOut <= 0.5):
		return errors.New("hold-out must be above 0 and at most 0.5")
	case !share(p.Tolerance) || !share(p.MaxFall):
		return errors.New("tolerance and max-fall must be from 0 to 1")
	case p.Settle < 0:
		return errors.New("settle cannot be negative")
	}
	return Training{Data: r.Data, Settings: r.Settings, Out: r.Registry}.Check()
}

func (r Retraining) policy() Policy {
	if r.Policy == nil {
		return DefaultPolicy()
	}
	return *r.Policy
}

// Busy is the status of a run that did nothing, because another was changing the registry.
const Busy registry.Event = "busy"

// Retrained says what a run did.
type Retrained struct {
	// Status is [registry.Unchanged], [registry.Promoted], [registry.Rejected] or [Busy], and Reason says why.
	Status registry.Event `json:"status"`
	Reason string         `json:"reason"`
	// Current is the version that predicts from now on, or 0 if there is none.
	Current int `json:"current"`
	// Waiting lists the files that were left for the next run, because they were still being written.
	Waiting []string `json:"waiting,omitempty"`

	// The rest is set if a version was trained. Run is its folder.
	Version int      `json:"version,omitempty"`
	Run     string   `json:"run,omitempty"`
	Changes *Changes `json:"changes,omitempty"`
	// Refit says why the version was trained from nothing. It is empty if it built on its parent.
	Refit      string      `json:"refit,omitempty"`
	Comparison *Comparison `json:"comparison,omitempty"`
}

// Retrain trains a new version if the data or the settings have changed since the last run, and makes it current
// unless it is worse on the hold-out. After an error or a crash the current version is the one that it was.
func Retrain(ctx context.Context, request Retraining, e Execution) (*Retrained, error) {
	if err := request.Check(); err != nil {
		return nil, err
	}
	r := &retrainer{request: request, policy: request.policy(), result: new(Retrained)}
	err := r.run(ctx, e)
	if errors.Is(err, registry.ErrBusy) {
		return &Retrained{Status: Busy, Reason: err.Error(), Current: r.result.Current}, nil
	} else if err != nil {
		return nil, err
	}
	return r.result, nil
}

// A retrainer carries out one request.
type retrainer struct {
	*trainer
	request  Retraining
	policy   Policy
	registry *registry.Registry
	result   *Retrained
}

func (r *retrainer) run(ctx context.Context, e Execution) error {
	location := r.request.Registry
	if isRun, err := files.Exists(ctx, files.Join(location, model.FileName)); err != nil {
		return runFolder{path: location}.unwritable(err)
	} else if isRun {
		return fmt.Errorf("%s is a run's folder; give the registry a location of its own", location)
	}
	look, err := takeSurvey(ctx, r.request)
	if err != nil {
		return err
	}
	if r.registry, err = registry.Open(ctx, location); err != nil || r.upToDate(look) {
		return err
	}
	var release func()
	if r.registry, release, err = registry.Lease(ctx, location); err != nil {
		return err
	}
	defer release()
	if r.upToDate(look) { // another run has just finished
		return nil
	}
	if r.result.Waiting, err = look.settle(ctx, r.policy.Settle); err != nil {
		return err
	}
	return e.drive(ctx, func(d *driver) error {
		r.trainer = newTrainer(d, r.request.Settings)
		r.command = r.request.command()
		return r.update(ctx, look)
	})
}

func (r *retrainer) upToDate(look *survey) bool {
	r.conclude(registry.Unchanged, "no file or setting has changed since the last run")
	return !r.request.Refit && r.registry.Seen.Stamps == look.digest()
}

func (r *retrainer) conclude(status registry.Event, reason string) {
	r.result.Status, r.result.Reason, r.result.Current = status, reason, r.registry.Current.Number
}

func (r *retrainer) update(ctx context.Context, look *survey) error {
	training := Training{Data: r.request.Data}
	if err := r.read(training); err != nil {
		return err
	}
	if n := len(r.result.Waiting); n > 0 {
		r.Monitor.Warn(fmt.Sprintf("%d files are still being written, such as %s; they are left for the next run", n, r.result.Waiting[0]))
	}
	r.data.Rows = slices.DeleteFunc(r.data.Rows, func(row dataset.Row) bool { return row.Path != "" && !look.settled(row.Path) })
	if err := r.identifyAll(ctx); err != nil {
		return err
	}
	for _, row := range r.data.Rows {
		if r.identity(row).Fault != "" {
			look.distrust(row.Path)
		}
	}
	seen := registry.Digests{Stamps: look.digest(), Content: r.content(look)}
	if seen.Content == r.registry.Seen.Content && !r.request.Refit {
		r.conclude(registry.Unchanged, "the rows, and what their files hold, are as they were in the last run")
		return r.registry.Confirm(ctx, r.result.Reason, seen)
	}
	current, err := r.loadParent(ctx)
	if err != nil {
		return err
	}
	if err := r.checkFall(count(r.data.Rows, func(row dataset.Row) bool { return r.usable(row, current) })); err != nil {
		return err
	}
	r.markHoldOut(current)
	if err := r.divide(ctx, training); err != nil {
		return err
	}
	if err := r.inherit(ctx, current); err != nil {
		return err
	}
	m, err := r.train(ctx)
	if err != nil {
		return err
	}
	return r.publish(ctx, training, m, current, seen)
}

// content identifies the rows by what they hold, so that it survives copying and touching.
func (r *retrainer) content(look *survey) string {
	rows := make([]string, len(r.data.Rows))
	for i, row := range r.data.Rows {
		rows[i] = fmt.Sprintf("%q %q %q %t", r.identity(row).Key, row.Label, r.groupName(row), row.Test)
	}
	slices.Sort(rows)
	var columns *table.Columns
	if r.data.table != nil {
		columns = &r.data.table.Columns
	}
	return string(store.KeyOf("content", rows, columns, r.request.Settings, look.boxes))
}

// checkFall stops a run on data that has mostly gone, as when a disk is not mounted.
func (r *retrainer) checkFall(usable int) error {
	if before := r.registry.Current; float64(usable) < (1-r.policy.MaxFall)*float64(before.Rows) {
		return fmt.Errorf("%s: only %d rows are usable, and version %d had %d; if that is meant, allow it with --max-fall 1",
			r.request.Data.Location, usable, before.Number, before.Rows)
	}
	return nil
}

// publish writes the new version, and promotes or rejects it.
func (r *retrainer) publish(ctx context.Context, training Training, m *model.Model, current *parent, seen registry.Digests) error {
	version := r.registry.Next()
	if version.Rows = len(r.trained); r.metrics.Scores != nil {
		version.Accuracy = &r.metrics.Accuracy
		version.Rows += r.metrics.answered()
	}
	if err := r.checkFall(version.Rows); err != nil {
		return err
	}
	event, reason := r.judge(m, version, current)
	if err := r.keepAnswers(ctx, version); err != nil {
		return err
	}
	training.Out = r.registry.Folder(version)
	legacy, err := r.legacy(current)
	if err != nil {
		return err
	}
	if err = r.write(ctx, training, m, legacy...); err == nil {
		_, err = model.Load(training.Out) // what is promoted has been read back
	}
	if err != nil {
		return errors.Join(err, files.RemoveAll(ctx, training.Out))
	}
	if err := r.registry.Add(ctx, version, event, reason, seen); err != nil {
		return err
	}
	r.conclude(event, reason)
	r.result.Version, r.result.Run = version.Number, training.Out
	return nil
}
