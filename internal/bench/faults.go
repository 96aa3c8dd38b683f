//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"example.com/kinema/features/synth"
	"example.com/kinema/model"
)

func init() {
	measure("accuracy/kill", (*bench).kills)
	measure("accuracy/full-disk", (*bench).fullDisk)
}

// A victim is a command that is made to fail.
type victim struct {
	name string
	args func(out string) []string
	// prepare fills the folder that is to hold its output and its cache.
	prepare func(dir string)
	// before is the digest of the model that it finds, if any, and after of the one that it should leave.
	before, after string
	seconds       float64
}

func (v victim) call(dir string) []string {
	return append(v.args(filepath.Join(dir, "out")), "--cache", filepath.Join(dir, "cache"), "--quiet")
}

// state returns the digest of the model in a victim's folder, or nothing if it has none. A model that does not load is "broken".
func state(dir string) string {
	m, err := model.Load(filepath.Join(dir, "out"))
	switch {
	case err == nil:
		return m.Digest()
	case strings.Contains(err.Error(), "there is no model here"):
		return ""
	}
	return "broken"
}

// victims returns train and retrain for both families, on synthetic clips.
func (b *bench) victims() (all []victim) {
	data := b.fresh()
	whole := must(synth.WriteSet(b.ctx, data, 4, 1))
	lines := strings.SplitAfter(string(must(os.ReadFile(whole))), "\n")
	fewer := filepath.Join(data, "fewer.csv")
	check(os.WriteFile(fewer, []byte(lines[0]+strings.Join(lines[2:], "")), 0o600))
	for _, method := range []string{"mmhcrf", "svm"} {
		retrain := func(manifest, out string) []string {
			return []string{"retrain", manifest, "--registry", out, "--method", method, "--settle", "0s"}
		}
		first := b.fresh()
		b.command(b.kinema, append(retrain(fewer, filepath.Join(first, "out")), "--cache", filepath.Join(first, "cache"))...)
		all = append(all, victim{
			name: "train --method " + method, prepare: func(string) {},
			args: func(out string) []string { return []string{"train", whole, "--out", out, "--method", method} },
		}, victim{
			name: "retrain --method " + method, before: state(first), prepare: func(dir string) { check(os.CopyFS(dir, os.DirFS(first))) },
			args: func(out string) []string { return retrain(whole, out) },
		})
	}
	for i := range all {
		dir := b.fresh()
		all[i].prepare(dir)
		all[i].seconds = b.command(b.kinema, all[i].call(dir)...).wall
		all[i].after = state(dir)
	}
	return all
}

// kills repeats each command until it finishes, and sends SIGKILL at a random moment of each try.
func (b *bench) kills() {
	const wanted = 25
	random := rand.New(rand.NewPCG(1, 1))
	header("command", "kills", "runs finished", "wrong or broken models")
	for _, v := range b.victims() {
		var kills, finished, wrong int
		for ; kills < wanted; finished++ {
			dir := b.fresh()
			v.prepare(dir)
			// A repeat has less left to do, so its kill comes sooner.
			for span := v.seconds; state(dir) != v.after || unfinished(dir); span = math.Max(span/2, v.seconds/4) {
				life := time.Duration(random.Float64() * span * float64(time.Second))
				if kills >= wanted || random.IntN(6) == 0 {
					life = time.Hour
				}
				killed := b.runFor(life, v.call(dir))
				if killed {
					kills++
				}
				if now := state(dir); now != v.after && (!killed || now != v.before) {
					wrong++
					break
				}
			}
			check(os.RemoveAll(dir))
		}
		row("`%s` | %d | %d | %d", v.name, kills, finished, wrong)
	}
}

func unfinished(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "out", ".kinema-unfinished"))
	return err == nil
}

// runFor runs the command, and reports whether it had to be killed. Any other failure ends the measurement.
func (b *bench) runFor(life time.Duration, args []string) (killed bool) {
	ctx, cancel := context.WithTimeout(b.ctx, life)
	defer cancel()
	log, err := exec.CommandContext(ctx, b.kinema, args...).CombinedOutput()
	if err != nil && ctx.Err() == nil {
		panic(fmt.Errorf("kinema %v: %w\n%s", args, err, log))
	}
	return err != nil
}

// fullDisk gives each command a file system that is too small, by more or less, and then repeats it with room. It needs Linux's unshare.
func (b *bench) fullDisk() {
	const script = `size=$1 from=$2 disk=$3; shift 3
mount -t tmpfs -o "size=$size" none "$disk" && cp -a "$from/." "$disk" || exit 99
"$@"; code=$?
rm -r "$from" && cp -a "$disk" "$from" && exit $code`
	header("command", "disks", "runs that failed", "of which named the cause", "wrong or broken models, then or after the repeat")
	for _, v := range b.victims() {
		dir := b.fresh()
		v.prepare(dir)
		start := diskUse(dir)
		b.command(b.kinema, v.call(dir)...)
		needed := diskUse(dir) - start
		shares := []float64{0.02, 0.3, 0.6, 0.9, 0.99}
		var failed, named, wrong int
		for _, share := range shares {
			dir, disk := b.fresh(), b.fresh()
			v.prepare(dir)
			size := strconv.Itoa(start + int(share*float64(needed)))
			log, err := exec.CommandContext(b.ctx, "unshare", append([]string{"-rm", "sh", "-c", script, "sh", size, dir, disk, b.kinema}, v.call(disk)...)...).CombinedOutput()
			if err != nil {
				failed++
				if bytes.Contains(log, []byte(syscall.ENOSPC.Error())) {
					named++
				}
			}
			then := state(dir)
			if err != nil {
				b.command(b.kinema, v.call(dir)...)
			}
			if then != v.before && then != v.after || state(dir) != v.after {
				wrong++
			}
		}
		row("`%s` | %d | %d | %d | %d", v.name, len(shares), failed, named, wrong)
	}
}

// diskUse returns the bytes that a folder's files take in whole pages.
func diskUse(dir string) (bytes int) {
	page := os.Getpagesize()
	check(filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			bytes += (int(must(entry.Info()).Size()) + page - 1) / page * page
		}
		return err
	}))
	return bytes
}
