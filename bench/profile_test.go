package bench

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

func openBrowser(t *testing.T) context.Context {
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("chromium is not installed, so the profile page is not tested in a browser")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(chromium),
		chromedp.WindowSize(1400, 1000), chromedp.DisableGPU, chromedp.Flag("disable-component-update", true))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	return ctx
}

func TestProfileInChromium(t *testing.T) {
	const name = `</script><script>window.ran=1</script><img src=x onerror="window.ran=1"><!--`
	browser, p := openBrowser(t), openPeers(t)
	p.inFlint("SET spark.sql.autoBroadcastJoinThreshold = -1")
	p.inFlint("SELECT `" + name + "`, count(*) FROM (SELECT id % 100 AS `" + name + "` FROM range(50000)) JOIN range(100) ON id = `" +
		name + "` GROUP BY 1")
	var page bytes.Buffer
	path := filepath.Join(p.dir, "profile.html")
	p.check(p.flint.WriteProfile(&page))
	p.check(os.WriteFile(path, page.Bytes(), 0o666))

	messages := chromedp.Console(browser)
	ask := func(expression string) string {
		answer, err := chromedp.Run(browser, chromedp.Evaluate[string]("String("+expression+")"))
		p.check(err)
		return answer
	}
	p.check(chromedp.Do(browser, chromedp.Navigate("file://"+filepath.ToSlash(path)), chromedp.Click(chromedp.CSS("#fit"))))
	p.check(chromedp.Do(browser, chromedp.Click(chromedp.CSS(".operator"))))
	if details := ask(`document.querySelector("#details").innerText`); !strings.Contains(details, name) || !strings.Contains(details, "Rows\n100\n") {
		t.Errorf("a click on the top operator shows %q", details)
	}
	p.check(chromedp.Do(browser, chromedp.Click(chromedp.CSS(".revision summary")), chromedp.WaitVisible(chromedp.CSS(".sides .new"))))
	for expression, want := range map[string]string{
		`window.ran`: "undefined", `document.images.length`: "0", `document.scripts.length`: "2",
		`performance.getEntriesByType("resource").length`: "0", `document.querySelectorAll(".shuffle").length > 1`: "true",
		`document.querySelectorAll(".task").length > 1`: "true", `/NaN|undefined/.test(document.body.innerText)`: "false",
	} {
		if got := ask(expression); got != want {
			t.Errorf("%s is %s", expression, got)
		}
	}

	// Messages come in order, so any of the page's own are before this one.
	ask(`console.log("the end")`)
	for message, err := range messages {
		if p.check(err); message.Text == "the end" {
			break
		}
		t.Errorf("the console says: %s", message.Text)
	}
}
