package report

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"
)

// probe narrows the page to a phone's width, and writes what it then finds into an element.
const probe = `<script>addEventListener("load", () => {
	document.documentElement.style.width = "360px"
	document.querySelectorAll("details").forEach(d => d.open = true)
	const all = selector => [...document.querySelectorAll(selector)]
	const found = {
		title: document.title, width: document.body.scrollWidth, scripts: document.scripts.length,
		pictures: all("img").filter(i => i.naturalWidth > 0).length, images: all("img").length,
		addresses: all("[src], [href]").map(e => e.getAttribute("src") ?? e.getAttribute("href")),
		unnamed: all("img:not([alt]), svg:not([aria-label], [aria-hidden], svg svg)").length,
		texts: Object.fromEntries(all("section").map(s => [s.id, s.textContent])),
	}
	document.body.append(Object.assign(document.createElement("output"), {textContent: JSON.stringify(found)}))
})</script>`

// browse returns a page as headless Chromium has it once it has loaded.
func browse(t *testing.T, page []byte) *html.Node {
	browser, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not on PATH, so the page was not tried in a browser")
	}
	path := filepath.Join(t.TempDir(), "report.html")
	if err := os.WriteFile(path, page, 0o600); err != nil {
		t.Fatal(err)
	}
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND", "--user-data-dir=" + t.TempDir(), "--dump-dom",
	}
	if os.Geteuid() == 0 { // it refuses to start as root otherwise
		flags = append(flags, "--no-sandbox")
	}
	ctx, stop := context.WithTimeout(t.Context(), 2*time.Minute)
	defer stop()
	var log bytes.Buffer
	command := exec.CommandContext(ctx, browser, append(flags, path)...)
	command.Stderr = &log
	dom, err := command.Output()
	if err != nil {
		t.Fatalf("chromium: %v\n%s", err, &log)
	}
	return must(html.Parse(bytes.NewReader(dom)))
}

func TestInABrowser(t *testing.T) {
	labels := append(slices.Clone(awkward), strings.Repeat("long", 50))
	page := must(Render(t.Context(), madeUp(t, labels, 300)))
	// The page's policy would stop the probe. Without it, only the escaping stands between a label and a script.
	policy := regexp.MustCompile(`<meta http-equiv="Content-Security-Policy" content="default-src 'none';[^>]*>`)
	if !policy.Match(page) {
		t.Fatal("the page does not forbid scripts and requests")
	}
	var found struct {
		Title                                     string
		Width, Scripts, Pictures, Images, Unnamed int
		Addresses                                 []string
		Texts                                     map[string]string
	}
	dom := browse(t, policy.ReplaceAllLiteral(page, []byte(probe)))
	if err := json.Unmarshal([]byte(textOf(elements(dom, "output")[0])), &found); err != nil {
		t.Fatal(err)
	}
	if found.Title != "Kinema report: "+awkward[0] || found.Scripts != 1 {
		t.Errorf("the title is %q, and there are %d scripts", found.Title, found.Scripts)
	}
	if found.Width > 360 || found.Unnamed > 0 || found.Images != 2*pictured || found.Pictures != found.Images {
		t.Errorf("it is %d pixels wide; %d of %d pictures loaded, and %d have no name", found.Width, found.Pictures, found.Images, found.Unnamed)
	}
	for _, address := range found.Addresses {
		if _, isSection := found.Texts[strings.TrimPrefix(address, "#")]; !isSection && !strings.HasPrefix(address, "data:") {
			t.Errorf("the page refers to %.80q", address)
		}
	}
	for _, section := range []string{"confusion", "classes", "mistakes", "suspects", "skipped"} {
		for _, label := range labels {
			if !strings.Contains(found.Texts[section], label) {
				t.Errorf("%q is not text in the section %s", label, section)
			}
		}
	}
}
