package video

import (
	"context"
	"fmt"
)

const (
	// worthSeeking is the start, in seconds, from which making an index costs less than decoding all before it.
	worthSeeking = 30
	// runUp is how long before the first wanted frame, in seconds, ffmpeg begins to pass frames on.
	// Then a glitch at that very frame is not taken for a seek that landed late.
	runUp = 0.5
	// After a seek that landed late, the next aims firstRetreat seconds earlier, and each further one so many times as far.
	firstRetreat, retreatGrowth = 3, 4
	// lostEnd is how many frames a file may have fewer than packets, at its end.
	lostEnd = decoderLag
)

// seek hands emit the frames from just before o.Start, numbered by o.Index. MP4, Matroska and AVI land on the
// key frame before the time that they are asked for. An MPEG stream lands anywhere, and is asked again for an earlier one.
func seek(ctx context.Context, in *input, o Options, emit func(Frame) bool) error {
	x := o.Index
	// Whether a frame is the nearest to a tick depends on the frame before it.
	wanted := x.Times[max(x.Before(o.Start)-1, 0)]
	for retreat := 0.0; ; retreat = max(firstRetreat, retreat*retreatGrowth) {
		d := decoding{Options: o, reading: []string{"-copyts"}, filters: fmt.Sprintf("trim=start=%f,", x.Origin+wanted-runUp)}
		seeking := wanted-retreat > x.Times[0]
		if seeking {
			d.reading = append(d.reading, "-noaccurate_seek", "-seek_timestamp", "1", "-ss", fmt.Sprintf("%f", x.Origin+wanted-retreat))
			// Pictures before a key frame are rubbish. If none comes in time, a late frame says so.
			d.filters = fmt.Sprintf("select='selected_n+key+gt(t,%f)',", x.Origin+wanted+runUp) + d.filters
		}
		next, stopped := -1, false
		err := d.run(ctx, in, func(f Frame, s stamp) (bool, error) {
			if next < 0 && seeking && !(f.Time < wanted+timeSlack) {
				return false, nil
			}
			// Few readers of a long recording reach its end, where damage is otherwise reported.
			if s.damage != nil {
				return false, s.damage
			}
			f.Index = max(next, x.Before(f.Time))
			next, stopped = f.Index+1, !emit(f)
			return !stopped, nil
		})
		switch {
		case next < 0 && seeking && in.outage() == nil && (err == nil || isFault(ctx, err)):
		case err == nil && !stopped && next < len(x.Times)-lostEnd:
			return errFailsNear(x.Times[max(next, 0)])
		default:
			return err
		}
	}
}
