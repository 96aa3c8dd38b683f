package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Trial is a setting that model selection tried, with its figures in cross-validation.
type Trial struct {
	Name            string
	Accuracy, Brier float64
	Chosen          bool
}

// selection lists the trials: the chosen one, then from the best.
func selection(trials []Trial) list[Trial] {
	place := func(t Trial) float64 {
		if t.Chosen {
			return math.Inf(-1)
		}
		return t.Brier
	}
	return listOf(slices.SortedStableFunc(slices.Values(trials), func(a, b Trial) int { return cmp.Compare(place(a), place(b)) }), 8, 200)
}

// Stage is how one solver fared.
type Stage struct {
	Name      string
	Converged bool
	Rounds    int
	// Gaps are relative duality gaps, and Objectives the values of what the solver minimises. Either may be empty.
	Gaps, Objectives []Point
}

// Point is a value at a round.
type Point struct {
	Round int
	Value float64
}

type progress struct {
	Stage
	Charts []chart
}

func convergence(stages []Stage) (all []progress) {
	for _, s := range stages {
		p := progress{Stage: s}
		if len(s.Gaps) > 1 {
			p.Charts = append(p.Charts, gapChart(s.Gaps))
		}
		if len(s.Objectives) > 2 { // two points show no trend
			p.Charts = append(p.Charts, objectiveChart(s.Objectives))
		}
		all = append(all, p)
	}
	return all
}

// The plot's edges in a chart, whose template has a view of 400 × 190.
const plotLeft, plotRight, plotTop, plotBottom = 58, 388, 12, 150

// A chart is one line against the rounds.
type chart struct {
	Title, Description string
	Line               string
	Across, Up         []tick
}

type tick struct {
	At    int
	Label string
}

// gapChart has a logarithmic scale of whole powers of ten.
func gapChart(points []Point) chart {
	const least = 1e-4 // far below any solver's tolerance
	logs, low := slices.Clone(points), -2.0
	for i, p := range points {
		logs[i].Value = math.Log10(max(p.Value, least))
		low = min(low, math.Floor(logs[i].Value))
	}
	c := plot(logs, low, 0, 1, func(power float64) string { return fmt.Sprintf("%.3g%%", 100*math.Pow(10, power)) })
	c.Title, c.Description = "Duality gap", fmt.Sprintf("from %s to %s", percent(points[0].Value), percent(points[len(points)-1].Value))
	return c
}

func objectiveChart(points []Point) chart {
	low, high := math.Inf(1), math.Inf(-1)
	for _, p := range points {
		low, high = min(low, p.Value), max(high, p.Value)
	}
	// Labels have five digits, so the scale spans enough to tell them apart.
	step := roundStep(cmp.Or(max(high-low, 1e-3*math.Abs(high)), 1))
	low = math.Floor(low/step) * step
	c := plot(points, low, max(math.Ceil(high/step)*step, low+step), step, func(v float64) string { return fmt.Sprintf("%.5g", v) })
	c.Title, c.Description = "Objective", fmt.Sprintf("from %.5g to %.5g", points[0].Value, points[len(points)-1].Value)
	return c
}

// roundStep returns 1, 2 or 5 times a power of ten that cuts a span into at most five pieces.
func roundStep(span float64) float64 {
	step := math.Pow(10, math.Floor(math.Log10(span/5)))
	for _, times := range []float64{1, 2, 5} {
		if 5*step*times >= span {
			return step * times
		}
	}
	return 10 * step
}

func plot(points []Point, low, high, step float64, label func(float64) string) (c chart) {
	rounds := max(points[len(points)-1].Round, 1)
	x := func(round int) float64 { return plotLeft + (plotRight-plotLeft)*float64(round)/float64(rounds) }
	y := func(v float64) float64 { return plotBottom - (plotBottom-plotTop)*(min(v, high)-low)/(high-low) }
	var line strings.Builder
	for _, p := range points {
		fmt.Fprintf(&line, "%.1f,%.1f ", x(p.Round), y(p.Value))
	}
	c.Line = line.String()
	for round := 0; round <= rounds; round += max(int(roundStep(float64(rounds))), 1) {
		c.Across = append(c.Across, tick{int(math.Round(x(round))), count(round)})
	}
	for k := range int(math.Round((high-low)/step)) + 1 {
		v := low + float64(k)*step
		c.Up = append(c.Up, tick{int(math.Round(y(v))), label(v)})
	}
	return c
}
