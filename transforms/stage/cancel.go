package stage

import "context"

type callerKey struct{}

// Shield returns a context that is never cancelled, from which [Caller] gets this one back. A job with
// workers in this process runs under it, because Beam's worker can deadlock or panic if it is
// cancelled in the middle of a bundle. The DoFns see the cancellation instead, and fail the job.
func Shield(ctx context.Context) context.Context {
	return context.WithValue(context.WithoutCancel(ctx), callerKey{}, ctx)
}

// Caller returns the context that a DoFn's work should obey: the one that [Shield] was given, if any.
func Caller(ctx context.Context) context.Context {
	if caller, ok := ctx.Value(callerKey{}).(context.Context); ok {
		return caller
	}
	return ctx
}
