package runner

import (
	"context"
	"strings"
	"testing"

	"example.com/kinema/internal/files"
	"example.com/kinema/internal/files/filestest"
	"example.com/kinema/internal/progress"
)

func TestTicketCarriesProgressAndTheEnd(t *testing.T) {
	filestest.Everywhere(t, func(t *testing.T, cache string) {
		mine, other := newTicket(cache), newTicket(cache)
		ticks := make(chan struct{}, 100)
		withdraw, err := mine.issue(progress.With(t.Context(), func() { ticks <- struct{}{} }))
		if err != nil {
			t.Fatal(err)
		}
		withdrawOther, _ := other.issue(t.Context())
		defer withdrawOther()
		workers, bystander := []context.Context{mine.follow(t.Context()), mine.follow(t.Context())}, other.follow(t.Context())
		for i := range 7 {
			progress.Tick(workers[i%2])
			progress.Tick(bystander)
			<-ticks
		}
		withdraw()
		for _, worker := range workers {
			if <-worker.Done(); !strings.Contains(context.Cause(worker).Error(), "cancelled") {
				t.Error(context.Cause(worker))
			}
		}
		if len(ticks) > 0 || bystander.Err() != nil || mine.total(t.Context()) != 0 {
			t.Errorf("%d ticks too many; the other job: %v", len(ticks), bystander.Err())
		}
		if _, err := files.Stat(t.Context(), other.location()); err != nil {
			t.Error(err)
		}
	})
}

func TestWorkerRefusesAJobThatItWouldGetWrong(t *testing.T) {
	for want, spoil := range map[string]func(*ticket){
		"does not see the cache":             func(*ticket) {},
		"the program that sent the job is 2": func(t *ticket) { t.Build = "2" },
	} {
		job := newTicket(t.TempDir())
		spoil(&job)
		if err := context.Cause(job.follow(t.Context())); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
