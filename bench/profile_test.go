package bench

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/flint/flint/rdd"
)

func openBrowser(t *testing.T) context.Context {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed, so the profile page is not tested in a browser")
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium),
		chromedp.WindowSize(1400, 1000), chromedp.DisableGPU, chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

// tab is a session's last profile, open in a browser.
type tab struct {
	*peers
	browser context.Context
}

// openProfile fails the test at its end if the page has written to the console.
func openProfile(browser context.Context, p *peers) tab {
	var page bytes.Buffer
	path := filepath.Join(p.dir, "profile.html")
	p.check(p.flint.WriteProfile(&page))
	p.check(os.WriteFile(path, page.Bytes(), 0o666))
	t, messages := tab{p, browser}, chromedp.Console(browser)
	p.check(chromedp.Do(browser, chromedp.Navigate("file://"+filepath.ToSlash(path))))
	p.Cleanup(func() {
		t.expect(`!/NaN|undefined|null/.test(document.body.innerText) && performance.getEntriesByType("resource").length === 0`)
		t.expect(`!console.log("the end")`) // messages come in order, so any of the page's own are before this one
		for message, err := range messages {
			if p.check(err); message.Text == "the end" {
				break
			}
			p.Errorf("the console says: %s", message.Text)
		}
	})
	return t
}

func (t tab) click(selector string) {
	t.Helper()
	t.check(chromedp.Do(t.browser, chromedp.Click(chromedp.CSS(selector))))
}

// expect waits for a condition in JavaScript to hold.
func (t tab) expect(condition string) {
	t.Helper()
	for start := time.Now(); time.Since(start) < 10*time.Second; time.Sleep(20 * time.Millisecond) {
		holds, err := chromedp.Run(t.browser, chromedp.Evaluate[bool]("Boolean("+condition+")"))
		if t.check(err); holds {
			return
		}
	}
	text, _ := chromedp.Run(t.browser, chromedp.Evaluate[string]("document.body.innerText"))
	t.Errorf("%s is false of\n%s", condition, text)
}

func TestQueryProfileInChromium(t *testing.T) {
	const name = `</script><script>window.ran=1</script><img src=x onerror="window.ran=1"><!--`
	browser, p := openBrowser(t), openPeers(t)
	p.inFlint("SET spark.sql.autoBroadcastJoinThreshold = -1")
	p.inFlint(strings.ReplaceAll("SELECT NAME, count(*) FROM (SELECT id % 100 AS NAME FROM range(0, 50000, 1, 4)) "+
		"JOIN range(0, 100, 1, 4) ON id = NAME GROUP BY 1",
		"NAME", "`"+name+"`"))
	page := openProfile(browser, p)
	page.click("#fit")
	page.click(".operator + .operator") // the one under Result
	page.expect(`document.querySelector("#details").innerText.match(/^Project.*Rows\s100\s/s)`)
	page.expect(`document.querySelector("#details").innerText.includes(` + strconv.Quote(name) + `)`)
	page.click(".revision summary")
	page.expect(`document.querySelector(".sides .new")`)
	page.expect(`document.querySelector(".shuffle rect") && document.querySelector(".task")`)
	page.expect(`!window.ran && document.images.length === 0 && document.scripts.length === 2`)
}

func TestProfileControlsInChromium(t *testing.T) {
	browser, p := openBrowser(t), openPeers(t)
	p.inFlint("SET flint.spill.threshold = 64KB")
	p.inFlint("SELECT id FROM range(100000) WHERE id > 1 + 2 SORT BY hash(id)")
	page := openProfile(browser, p)
	page.expect(`document.querySelector("#graph").textContent.includes("spilled")`)
	page.expect(`document.querySelector("button, [tabindex]").matches(".slow")`)
	page.expect(`document.querySelector("#diff .gone").innerText.includes("1 + 2")`)
	page.click("#next")
	page.expect(`document.querySelector("select").value.startsWith("2 of")`)
	page.expect(`document.querySelector("#timeline").dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowDown"}))`)
	page.expect(`document.querySelector("#readout").innerText.match(/partition \d.*driver/)`)
}

// wideQuery has a plan that is larger than its frame, in which one projection takes most of the time.
var wideQuery = "SELECT max(sha2(repeat(string(id), 200), 512)) FROM range(50000)" +
	strings.Repeat(" UNION ALL SELECT string(count(*)) FROM range(9) WHERE rand() < 2", 12)

func TestZoomKeepsTheChosenOperatorInChromium(t *testing.T) {
	const isInSight = `(() => {
		const node = document.querySelector(".chosen"), box = node.getBoundingClientRect();
		const frame = document.querySelector("#graph").getBoundingClientRect();
		return node === window.picked &&
			box.left >= frame.left && box.right <= frame.right && box.top >= frame.top && box.bottom <= frame.bottom;
	})()`
	browser, p := openBrowser(t), openPeers(t)
	p.inFlint(wideQuery)
	page := openProfile(browser, p)
	page.click("#fit")
	page.click(".operator:last-of-type")
	page.expect(`window.picked = document.querySelector(".operator:last-of-type")`)
	for range 6 {
		page.click(`[aria-label="Zoom in"]`)
		page.expect(isInSight)
	}
	page.expect(`document.querySelector("#graph").scrollLeft > 1000`)
	page.click(`[aria-label="Zoom out"]`)
	page.expect(isInSight)
}

func TestTextOnTheHottestOperatorIsLegibleInChromium(t *testing.T) {
	// This is the contrast of WCAG 2, of each text against the box with its heat over it.
	const leastContrast = `(() => {
		const node = document.querySelector(".chosen"), heat = node.querySelector(".heat");
		const color = element => getComputedStyle(element).fill.match(/[\d.]+/g).slice(0, 3).map(Number);
		const linear = c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4;
		const luminance = rgb => [0.2126, 0.7152, 0.0722].reduce((all, weight, i) => all + weight * linear(rgb[i] / 255), 0.05);
		const opacity = Number(getComputedStyle(heat).opacity);
		const ground = luminance(color(node.querySelector(".box")).map((c, i) => c + opacity * (color(heat)[i] - c)));
		const ratios = [...node.querySelectorAll("text, tspan")].map(text => luminance(color(text)) / ground);
		return ratios.length > 3 && opacity > 0.3 ? Math.min(...ratios.map(ratio => Math.max(ratio, 1 / ratio))) : 0;
	})()`
	browser, p := openBrowser(t), openPeers(t)
	p.inFlint("SELECT max(sha2(repeat(string(id), 200), 512)) FROM range(50000)")
	page := openProfile(browser, p)
	for _, scheme := range []string{"light", "dark"} {
		page.expect(`document.documentElement.style.colorScheme = "` + scheme + `"`)
		page.expect(leastContrast + " >= 4.5")
	}
}

func TestJobProfileInChromium(t *testing.T) {
	browser, p := openBrowser(t), openPeers(t)
	p.inFlint("SET spark.task.maxFailures = 2")
	var failed atomic.Bool
	pairs := rdd.Map(rdd.Parallelize(p.flint.RDDs(), []int{1, 2, 3, 4}, 4), func(n int) (pair rdd.Pair[int, int], err error) {
		if n == 3 && !failed.Swap(true) {
			err = errors.New("a passing fault")
		}
		return rdd.Pair[int, int]{Key: n % 2, Value: n}, err
	})
	_, err := rdd.GroupByKey(pairs).Count(t.Context())
	p.check(err)
	page := openProfile(browser, p)
	page.expect(`document.querySelector("#summary").innerText.includes("One task had to be run again")`)
	page.expect(`document.querySelector(".task.failed").textContent.includes("a passing fault")`)
	page.expect(`document.querySelector(".shuffle").innerText.includes("1 retried")`)
}
