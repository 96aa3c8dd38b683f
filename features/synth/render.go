package synth

import (
	"math"
	"math/rand/v2"

	"example.com/kinema/features/plane"
)

const (
	sceneAspect = 4.0 / 3
	// wallGrey is far enough above the figure's shades for every limb to show.
	wallGrey = 170
	// The floor begins at horizon, in scene units, and is floorStep darker than the wall.
	horizon, floorStep = 0.2, 18
	// clothContrast is the depth, in grey levels, of the pattern that moves with
	// each limb. Without one, optical flow sees only the limbs' edges.
	clothContrast = 14
	// clothPeriod is the distance between the pattern's bands, in radii of the limb.
	clothPeriod = 3
)

// camera maps the scene to pixels.
type camera struct {
	w, h          int
	scale, centre point
}

func newCamera(c Clip) camera {
	w, h := float64(c.W), float64(c.H)
	pixels := min(h, w/sceneAspect)
	view := camera{w: c.W, h: c.H, scale: point{pixels, pixels}, centre: point{w / 2, h / 2}}
	if c.Mirror {
		view.scale.x = -pixels
	}
	return view
}

func (c camera) project(l limb) limb { return l.moved(c.scale, c.centre) }

// background renders a wall and a floor, mottled by a sum of random waves.
func (c camera) background(person int, horizon float64) plane.Bytes {
	const (
		waves, waveContrast = 14, 4
		// In radians a scene height. The finest wave spans 6 pixels at the default size.
		coarsest, finest = 6, 120
	)
	r := random("background", person)
	grey := plane.New[float32](c.w, c.h)
	columns := make([][2]float64, c.w)
	for range waves {
		frequency := coarsest * math.Pow(finest/coarsest, r.Float64())
		k, phase := point{}.reach(between(r, 0, 2*math.Pi), frequency), between(r, 0, 2*math.Pi)
		// sin(a+b) is expanded, so that there is a sine for each row and column, not each pixel.
		for x := range columns {
			columns[x][0], columns[x][1] = math.Sincos(k.x * c.scene(x, 0).x)
		}
		for y := range c.h {
			sin, cos := math.Sincos(k.y*c.scene(0, y).y + phase)
			row := grey.Row(y)
			for x, column := range columns {
				row[x] += float32(waveContrast * (column[0]*cos + column[1]*sin))
			}
		}
	}
	picture := plane.New[uint8](c.w, c.h)
	for y := range c.h {
		floor := coverage((c.scene(0, y).y - horizon) * c.scale.y)
		for x, mottle := range grey.Row(y) {
			picture.Row(y)[x] = uint8(wallGrey - floorStep*floor + float64(mottle) + 0.5)
		}
	}
	return picture
}

// scene returns the point of the scene at a pixel's centre.
func (c camera) scene(x, y int) point {
	return point{(float64(x) + 0.5 - c.centre.x) / c.scale.x, (float64(y) + 0.5 - c.centre.y) / c.scale.y}
}

// coverage is the share of a pixel inside an edge, given how far inside its centre is.
func coverage(depth float64) float64 { return min(1, max(0, depth+0.5)) }

// paint draws a limb that is given in pixels.
func paint(picture plane.Bytes, l limb) {
	low, high := l.bounds()
	low, high = low.max(point{}), high.min(point{float64(picture.W - 1), float64(picture.H - 1)})
	axis := point{l.to.x - l.from.x, l.to.y - l.from.y}
	length := math.Hypot(axis.x, axis.y)
	for y := int(low.y); y <= int(high.y); y++ {
		row := picture.Row(y)
		for x := int(low.x); x <= int(high.x); x++ {
			dx, dy := float64(x)+0.5-l.from.x, float64(y)+0.5-l.from.y
			along := min(1, max(0, (dx*axis.x+dy*axis.y)/(length*length)))
			dx, dy = dx-along*axis.x, dy-along*axis.y
			distance := math.Sqrt(dx*dx + dy*dy)
			cover := coverage(l.radius - distance)
			if cover == 0 {
				continue
			}
			// The bands bend towards the limb's edges, so the pattern varies both ways.
			bands := math.Sin((along*length + distance) * 2 * math.Pi / (clothPeriod * l.radius))
			under := float64(row[x])
			row[x] = uint8(under + cover*(l.grey+clothContrast*bands-under) + 0.5)
		}
	}
}

// addNoise adds -3 to 3 grey levels to each pixel, as the difference of two random
// numbers of two bits. No shade in the scene is near enough to 0 or 255 to wrap.
func addNoise(picture plane.Bytes, r *rand.Rand) {
	const pixelsPerDraw = 16
	var bits uint64
	for i := range picture.Pix {
		if i%pixelsPerDraw == 0 {
			bits = r.Uint64()
		}
		picture.Pix[i] += uint8(bits&3) - uint8(bits>>2&3)
		bits >>= 4
	}
}
