package filestest

import (
	"bytes"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/kinema/internal/files"
)

// Fault is what happens to one request. Any HTTP status from 400 up is a Fault too: it is the answer.
type Fault int

// The faults that are no status.
const (
	None      Fault = iota
	Drop            // The connection closes before the request reaches storage.
	DropReply       // The request takes effect, and the connection closes before the reply.
	CutOff          // The connection closes half-way through the reply's body.
	Alter           // A bit of an object's content flips, on its way up or down.
	Stall           // No reply comes.
)

// Always gives every request the same fault.
func Always(fault Fault) func(*http.Request) Fault { return func(*http.Request) Fault { return fault } }

// Flaky gives a share of the requests one of the faults that a retry overcomes.
func Flaky(seed uint64, share float64) func(*http.Request) Fault {
	random := rand.New(rand.NewPCG(seed, 0))
	faults := []Fault{http.StatusTooManyRequests, http.StatusServiceUnavailable, Drop, DropReply, CutOff, Alter}
	return func(r *http.Request) Fault {
		fault := faults[random.IntN(len(faults))]
		if random.Float64() >= share || fault == Alter && r.Header.Get("Range") != "" { // A range has no checksum.
			return None
		}
		return fault
	}
}

// Proxy stands between the process and the server of [Bucket].
type Proxy struct {
	upstream string

	mu      sync.Mutex
	choose  func(*http.Request) Fault
	traffic Traffic
}

// Traffic counts what has passed through a proxy.
type Traffic struct {
	Requests, Faults     int
	Uploaded, Downloaded int // Bytes of the requests that carry an object's content.
}

// NewProxy starts a proxy that passes everything on, and shortens this process's pauses between retries.
// Call it after [Bucket].
func NewProxy(t testing.TB) *Proxy {
	t.Helper()
	p := &Proxy{upstream: os.Getenv(emulatorVariable), choose: Always(None)}
	if !strings.HasPrefix(p.upstream, "127.0.0.1:") {
		t.Fatal("call filestest.Bucket first")
	}
	t.Setenv(emulatorVariable, serve(t, p))
	pause := files.FirstPause
	files.FirstPause = 200 * time.Microsecond
	t.Cleanup(func() { files.FirstPause = pause })
	return p
}

// Inject has a function choose the fault of each request from now on. Its calls do not overlap.
func (p *Proxy) Inject(choose func(*http.Request) Fault) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.choose = choose
}

// Traffic returns the counts since it was last called.
func (p *Proxy) Traffic() (since Traffic) {
	p.mu.Lock()
	defer p.mu.Unlock()
	since, p.traffic = p.traffic, Traffic{}
	return since
}

func (p *Proxy) admit(r *http.Request) Fault {
	p.mu.Lock()
	defer p.mu.Unlock()
	fault := p.choose(r)
	p.traffic.Requests++
	if fault != None {
		p.traffic.Faults++
	}
	return fault
}

func (p *Proxy) count(bytes *int, body []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	*bytes += len(body)
}

// ServeHTTP passes a request on, with its fault.
func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	fault := p.admit(r)
	sent, err := io.ReadAll(r.Body)
	if fault == Stall {
		<-r.Context().Done()
	}
	hangUpIf(err != nil || fault == Drop || fault == Stall)
	if fault >= http.StatusBadRequest {
		w.WriteHeader(int(fault))
		return
	}
	if strings.HasPrefix(r.URL.Path, "/upload/") {
		p.count(&p.traffic.Uploaded, sent)
		if boundary := bytes.LastIndex(sent, []byte("\r\n--")); fault == Alter && boundary > 0 {
			sent[boundary-1] ^= 1
		}
	}

	forward := r.Clone(r.Context())
	forward.URL.Scheme, forward.URL.Host, forward.RequestURI = "http", p.upstream, ""
	forward.Body = io.NopCloser(bytes.NewReader(sent))
	reply, err := http.DefaultTransport.RoundTrip(forward)
	hangUpIf(err != nil)
	defer func() { _ = reply.Body.Close() }()
	body, err := io.ReadAll(reply.Body)
	hangUpIf(err != nil || fault == DropReply)
	if reply.Header.Get("X-Goog-Hash") != "" {
		p.count(&p.traffic.Downloaded, body)
		if fault == Alter && len(body) > 0 {
			body[len(body)/2] ^= 1
		}
	}

	maps.Copy(w.Header(), reply.Header)
	w.WriteHeader(reply.StatusCode)
	if fault == CutOff {
		body = body[:len(body)/2]
	}
	_, _ = w.Write(body)
	_ = http.NewResponseController(w).Flush()
	hangUpIf(fault == CutOff)
}

func hangUpIf(condition bool) {
	if condition {
		panic(http.ErrAbortHandler)
	}
}
